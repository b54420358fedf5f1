"""Sets up a target for each page of a site."""

import io
import re
from collections.abc import Callable, Collection, Sequence, Sized
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from msgspec.structs import replace

from citeworthy.connectors.pages import PageFetcher
from citeworthy.connectors.wiki.pages import category_members
from citeworthy.formats.fields import checked
from citeworthy.formats.front_matter import split_front_matter
from citeworthy.formats.pages.reading import LARGEST_PAGE, normalised
from citeworthy.formats.pages.sites import (
    name_in,
    names_in_title,
    pages_in,
    read_sitemap,
    why_no_subject,
)
from citeworthy.formats.publications.pages import is_draft
from citeworthy.formats.streams import LARGEST_WHOLE, Input
from citeworthy.formats.wiki.titles import is_address, normal_title
from citeworthy.formats.wiki.wikitext import is_disambiguation
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import CiteworthyError, InputError, refuse
from citeworthy.model.pages import PageSource, Site, SitePage
from citeworthy.model.records import Kind, Target
from citeworthy.pipeline.intake import OnProgress
from citeworthy.store import Store
from citeworthy.text.folding import fold, slug
from citeworthy.text.namesakes import is_same
from citeworthy.text.secrets import without_page_keys
from citeworthy.workspace.pages.saving import ReadPage, attach, described, parse, parse_content

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

MOST_PAGES = 5_000
_MOST_SITEMAPS = 50
_SITE_NAME = re.compile(r"\s+[|·]\s.*")


class SiteSetup:
    """Reads a site into a preview, which can then be saved."""

    def __init__(
        self,
        workspace: "Workspace",
        store: Store,
        only: Sequence[str],
        skip: Collection[str],
        kind: Kind,
        on_progress: OnProgress | None,
    ) -> None:
        self.site = Site()
        self._workspace = workspace
        self._store = store
        self._only = only
        self._skip = skip
        self._kind = kind
        self._on_progress = on_progress
        self._pages: dict[str, tuple[Target, ReadPage]] = {}

    def read(self, site: str, content: bytes | None, titles: Sequence[str]) -> None:
        """Raises InputError if no page of it gives a target."""
        path = Path(site).expanduser()
        with PageFetcher(self._workspace.profiles.configure()) as fetcher:
            if content is None and is_address(site):
                self._read_address(fetcher, site, titles)
            elif titles:
                raise InputError("titles go with the address of a wiki")
            elif content is not None:
                self._read_files(
                    fetcher, Input(site, lambda: io.BytesIO(content), wall_clock.utc())
                )
            else:
                self._read_files(fetcher, path.absolute() if path.is_dir() else Input.of_file(path))
        if not self._pages:
            causes = "".join(f"; {a}: {b}" for a, b in list(self.site.left_out.items())[:3])
            raise InputError(f"{site} has no page to watch{causes}")

    def save(self) -> None:
        """Watch the targets."""
        attach(self._workspace, self._store, list(self._pages.values()), self._on_progress)

    def _read_files(self, fetcher: PageFetcher, site: Path | Input) -> None:
        if isinstance(site, Input) and b"sitemaps.org" in site.head()[:500]:
            self._read_sitemap(fetcher, site.whole(LARGEST_WHOLE, refuse), trusted="")
            return
        files = {path: file for path, file in pages_in(site) if self._is_wanted(path, path)}
        _check_count(files)
        for path, file in files.items():
            if isinstance(site, Path):
                self._take(path, path, partial(_read_file, fetcher, file))
            else:
                self._take(path, path, partial(_read_member, path, file))

    def _read_address(self, fetcher: PageFetcher, address: str, titles: Sequence[str]) -> None:
        source, answer = fetcher.discover(address)
        if answer is None:
            listed = list(map(normal_title, titles))
            if not listed and ":" not in source.title:
                raise InputError("give the address of one of the wiki's categories, or its titles")
            listed = listed or category_members(fetcher.api(source), source.title)
            wanted = [title for title in listed if self._is_wanted(title, None)]
            self._fetch(fetcher, {title: replace(source, title=title) for title in wanted})
        elif titles:
            raise InputError(f"{address} is not a page of a MediaWiki, so it has no titles")
        else:
            content = answer[0]
            if read_sitemap(content) is None:
                root = urlsplit(address)._replace(path="/sitemap.xml", query="", fragment="")
                content = fetcher.client.get(root.geturl(), trusted=address).content
                self._only = self._only or [f"*{urlsplit(address).path}*"]
            self._read_sitemap(fetcher, content, trusted=address)

    def _read_sitemap(self, fetcher: PageFetcher, content: bytes, trusted: str) -> None:
        if (listed := read_sitemap(content)) is None:
            raise InputError("that is no sitemap; give the address of one, or a folder of pages")
        urls, sitemaps = listed
        if len(sitemaps) > _MOST_SITEMAPS:
            raise InputError(f"it lists over {_MOST_SITEMAPS} sitemaps; give one of them")
        for sitemap in sitemaps:
            inner = read_sitemap(fetcher.client.get(sitemap, trusted=trusted).content)
            urls += inner[0] if inner else ()
        shown = {without_page_keys(url): url for url in urls}
        sources = {
            url: PageSource("web", whole, url=url, trusted=trusted)
            for url, whole in shown.items()
            if self._is_wanted(url, urlsplit(url).path)
        }
        self._fetch(fetcher, sources)

    def _fetch(self, fetcher: PageFetcher, sources: dict[str, PageSource]) -> None:
        _check_count(sources)
        for location, found in fetcher.changed({k: (s, "") for k, s in sources.items()}):
            if isinstance(found, CiteworthyError):
                self.site.left_out[location] = str(found)
            elif found:
                self._take(location, urlsplit(found.source.url).path, partial(parse, found))

    def _is_wanted(self, location: str, path: str | None) -> bool:
        """A page that the editor names exactly is taken, whatever it looks like."""
        if location in self._skip or location in self._only:
            return location not in self._skip
        if self._only and not any(fnmatch(location, f"*{each}") for each in self._only):
            return False
        if cause := path is not None and why_no_subject(path):
            self.site.left_out[location] = cause
        return not cause

    def _take(self, location: str, path: str, read: Callable[[], ReadPage]) -> None:
        try:
            page = read()
            target = self._target(page, path)
        except CiteworthyError as error:
            self.site.left_out[location] = str(error)
            return
        with self._store.database.reading():
            id, target, is_watched = target.id, *self._known(target, page)
        self._pages[id] = (target, page)
        description = target.description or page.page.description
        facts = (target.id, target.name, target.aliases, description, is_watched)
        self.site.pages.append(SitePage(location, *facts))
        if self._on_progress:
            self._on_progress(1)

    def _known(self, new: Target, read: ReadPage) -> tuple[Target, bool]:
        """The target that a page is for, and whether it is watched. A removed one comes back."""
        store, source, whole = self._store, read.fetched.source, described(new, read.page)
        bearers, free = store.targets.numbered(new.id)
        for known in bearers:
            state, is_watched = store.pages.state(known.id), bool(store.targets.get(known.id))
            is_its_page = state is not None and state.source == source
            if is_watched or is_its_page or is_same(known, whole, is_looked_up=True):
                return known, is_watched
        return replace(new, id=free), False

    def _target(self, read: ReadPage, path: str) -> Target:
        source, version, page = read.fetched.source, read.fetched.version, read.page
        if version.markup == "wikitext" and is_disambiguation(version.text):
            raise InputError("a list of meanings")
        if version.markup == "markdown":
            fields, _ = split_front_matter(normalised(version.text))
            if is_draft(fields):
                raise InputError("a draft")
        title = source.title or _SITE_NAME.sub("", page.title) or name_in(path)
        own = names_in_title(title)
        id = slug(own[0] if len(own) > 1 else title)
        if id in self._pages:
            raise InputError(f"another page is called {title!r} too")
        names: dict[str, str] = {}
        for name in (*own, *(name for each in page.aliases for name in names_in_title(each))):
            names.setdefault(fold(name).removeprefix("the "), name)
        name, *aliases = names.values()
        return checked(Target, {"id": id, "kind": self._kind, "name": name, "aliases": aliases})


def _read_file(fetcher: PageFetcher, file: Input) -> ReadPage:
    return parse(fetcher.fetch(PageSource("file", file.name)))


def _read_member(path: str, file: Input) -> ReadPage:
    return parse_content(PageSource("upload", path), file.whole(LARGEST_PAGE, refuse), file.saved)


def _check_count(pages: Sized) -> None:
    if len(pages) > MOST_PAGES:
        raise InputError(
            f"it has over {MOST_PAGES:,} pages; choose a part of it", hint="the option is --only"
        )
