"""Fetches the editor's pages from files, the web and wikis."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from citeworthy.connectors.http.client import Client
from citeworthy.connectors.wiki.mediawiki import Api
from citeworthy.connectors.wiki.pages import latest_pages, wiki_behind, wiki_in_address
from citeworthy.formats.pages.reading import LARGEST_PAGE, decode_page
from citeworthy.formats.wiki.titles import edition, is_address, page_named
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import CiteworthyError, InputError, NotFoundError
from citeworthy.model.pages import PageSource, PageVersion
from citeworthy.model.profiles import ContactNeededError, Services
from citeworthy.text.secrets import without_page_keys
from citeworthy.text.urls import is_web_url, site_of, without_login


class Fetched(Struct, frozen=True):
    """A page as it is now. `validator` will show whether it has changed."""

    source: PageSource
    version: PageVersion
    validator: str = ""


class PageFetcher:
    """Every failure is a CiteworthyError."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self.client = Client()
        # The editor's contact is sent to Wikimedia alone.
        self._wikimedia = Client(contact=services.contact)
        self._apis: dict[str, Api] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()
        self._wikimedia.close()

    def first(self, given: str) -> Fetched:
        """The page in a file, at an address, or on the wiki that an address belongs to."""
        if not is_address(given):
            return self.fetch(PageSource("file", str(Path(given).expanduser().absolute())))
        source, content = self.discover(given)
        return self.fetch(source) if content is None else _from_web(source, *content)

    def discover(self, address: str) -> tuple[PageSource, tuple[bytes, Mapping[str, str]] | None]:
        """What is at an address; and unless that is a wiki, the body and headers of its answer."""
        whole = address if "://" in address else f"https://{address}"
        if not is_web_url(whole):
            raise InputError(f"{address!r} is not a web address")
        if without_login(whole) != whole:
            raise InputError("a page's address is shown and kept, so it cannot hold a password")
        wiki = wiki_in_address(whole)
        if site_of(whole).endswith(".wikipedia.org") and not wiki:
            title, language = page_named(whole)
            return PageSource("wikipedia", edition(language or "en"), title), None
        if wiki is None:
            reply = self.client.get(whole, trusted=whole)
            if (wiki := wiki_behind(whole, reply.content)) is None:
                source = PageSource("web", whole, url=without_page_keys(whole), trusted=whole)
                return source, (reply.content, reply.headers)
        return PageSource("wiki", *wiki), None

    def fetch(self, source: PageSource) -> Fetched:
        """One page, whether or not it has changed."""
        [(_, found)] = self.changed({"": (source, "")})
        if isinstance(found, CiteworthyError):
            raise found
        assert found is not None
        return found

    def changed(
        self, pages: Mapping[str, tuple[PageSource, str]]
    ) -> Iterator[tuple[str, Fetched | CiteworthyError | None]]:
        """For each key with a source and its last validator: the page, a failure, or no change."""
        wikis: dict[tuple[str, str], dict[str, tuple[PageSource, str]]] = defaultdict(dict)
        for key, (source, validator) in pages.items():
            if source.kind in ("wiki", "wikipedia"):
                wikis[source.kind, source.location][key] = (source, validator)
                continue
            try:
                read = read_page_file if source.kind == "file" else self._read_web
                yield key, read(source, validator)
            except CiteworthyError as error:
                yield key, error
        for of_wiki in wikis.values():
            try:
                yield from self._read_wiki(of_wiki).items()
            except CiteworthyError as error:
                yield from ((key, error) for key in of_wiki)

    def api(self, source: PageSource) -> Api:
        """The API of a wiki's page."""
        if source.kind == "wiki":
            client, name, address = self.client, site_of(source.location), source.location
        elif self._services.contact:
            client, name = self._wikimedia, f"Wikipedia ({source.location})"
            address = self._services.wikipedia.replace("{language}", source.location)
        else:
            raise ContactNeededError(
                "Wikimedia asks for a way to reach whoever reads from it: "
                "give an email or web address as the contact",
                hint="run citeworthy watch services --contact ADDRESS",
            )
        return self._apis.setdefault(address, Api(client, name, address))

    def _read_web(self, source: PageSource, validator: str) -> Fetched | None:
        reply = self.client.get(
            source.location,
            trusted=source.trusted,
            headers={"If-None-Match": validator} if validator else None,
            most=LARGEST_PAGE,
        )
        if reply.status == 304 and validator:
            return None
        return _from_web(source, reply.content, reply.headers)

    def _read_wiki(
        self, pages: Mapping[str, tuple[PageSource, str]]
    ) -> dict[str, Fetched | CiteworthyError | None]:
        api = self.api(next(iter(pages.values()))[0])
        if untitled := [source for source, _ in pages.values() if not source.title]:
            raise InputError(f"name the page too, as in {untitled[0].location}?titles=TITLE")
        # Asking only for the revisions' numbers is cheap, and most have not changed.
        known = [source.title for source, validator in pages.values() if validator]
        now = latest_pages(api, known, with_text=False)
        stale = {
            key: source
            for key, (source, validator) in pages.items()
            if source.title not in now or str(now[source.title].revisions[0].revid) != validator
        }
        read = latest_pages(api, [source.title for source in stale.values()])
        found: dict[str, Fetched | CiteworthyError | None] = dict.fromkeys(pages)
        for key, source in stale.items():
            page = read.get(source.title)
            if page and (version := page.version(wall_clock.utc())):
                moved = replace(source, title=page.title, url=page.fullurl or source.url)
                found[key] = Fetched(moved, version, str(page.revisions[0].revid or ""))
            else:
                found[key] = NotFoundError(f"the wiki has no page {source.title!r}")
        return found


def read_page_file(source: PageSource, validator: str = "") -> Fetched | None:
    """The page in a file, dated by when that was saved; or None if it has not changed."""
    path = Path(source.location)
    try:
        if path.exists() and not path.is_file():
            raise InputError("it is not a file; for a folder of pages, see watch add-site")
        with path.open("rb") as file:
            facts = os.fstat(file.fileno())
            if (stamp := f"{facts.st_mtime_ns} {facts.st_size}") == validator:
                return None
            markup, text = decode_page(path.name, file.read(LARGEST_PAGE + 1))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (InputError, ValueError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    saved = datetime.fromtimestamp(min(facts.st_mtime, wall_clock.now()), UTC)
    return Fetched(source, PageVersion(saved, markup, text), stamp)


def _from_web(source: PageSource, content: bytes, headers: Mapping[str, str]) -> Fetched:
    try:
        name = urlsplit(source.location).path
        markup, text = decode_page(name, content, headers.get("content-type", ""))
    except InputError as error:
        raise InputError(f"cannot read {source.url}: {error}") from None
    return Fetched(source, PageVersion(wall_clock.utc(), markup, text), headers.get("etag", ""))
