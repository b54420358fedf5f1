"""Keeps a page that was read, and counts what it cites as cited."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from math import isclose
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from citeworthy.connectors.pages import Fetched
from citeworthy.formats.pages.reading import decode_page, read_page
from citeworthy.formats.wiki.profiles import LONGEST_REFERENCE
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError
from citeworthy.model.pages import Page, PageSource, PageState, PageVersion
from citeworthy.model.profiles import Built
from citeworthy.model.records import Judgment, Target
from citeworthy.pipeline.intake import OnProgress
from citeworthy.store import Store
from citeworthy.text.passages import opening
from citeworthy.text.urls import clean_url, site_of

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

_LONGEST_DESCRIPTION = 600


class ReadPage(Struct, frozen=True):
    """A page that was fetched and parsed."""

    fetched: Fetched
    page: Page


def parse(fetched: Fetched) -> ReadPage:
    """Raises InputError, which names the page."""
    source, version = fetched.source, fetched.version
    try:
        page = read_page(version.markup, version.text, source.url)
        if not (page.sentences or page.title or page.sections[1:]):
            raise InputError("it holds no text")
    except InputError as error:
        raise InputError(f"cannot read {source}: {error}") from None
    description = opening(page.description, _LONGEST_DESCRIPTION)
    return ReadPage(fetched, replace(page, url=source.url or page.url, description=description))


def parse_content(source: PageSource, content: bytes, saved: datetime | None = None) -> ReadPage:
    """The page in an upload or in a member of an archive."""
    try:
        markup, text = decode_page(source.location, content)
    except InputError as error:
        raise InputError(f"cannot read {source}: {error}") from None
    return parse(Fetched(source, PageVersion(saved or wall_clock.utc(), markup, text)))


def save_article(store: Store, target: str, built: Built) -> None:
    """Keep the article behind a profile as the target's page, unless the editor gave another."""
    origin, url, state = built.origin, built.target.url, store.pages.state(target)
    source = PageSource("wikipedia", origin.language, origin.title, url, origin.as_of)
    if built.is_from_dump and not site_of(url).endswith(".wikipedia.org"):
        source = PageSource("upload", origin.title, url=url)
    if built.page and (state is None or state.source.kind == source.kind):
        # The profile is of use even if the article is past the limits for a page.
        with suppress(InputError):
            save(store, target, parse(Fetched(source, built.page)))
            record_citations(store, target)


def drop_article(store: Store, target: str) -> None:
    """Take away a page that was the wrong Wikipedia article, and the citations that it gave."""
    state, now = store.pages.state(target), wall_clock.now()
    if state is None or state.source.kind != "wikipedia":
        return
    own = []
    for url, since in state.cited_since.items():
        for *_, document in store.documents.by_address(url):
            latest = store.judgments.latest(target, document.id)
            if (
                latest
                and latest.clock is None
                and isclose(latest.made, since, abs_tol=1e-3, rel_tol=0)
            ):
                own.append(latest)
    store.withdraw(dict.fromkeys(own), "", now)
    store.pages.remove(target, now)


def described(target: Target, page: Page) -> Target:
    """A target with what it lacks taken from its page. Later versions do not change it."""
    prose = " ".join(each.text for each in page.sentences)[:LONGEST_REFERENCE]
    return replace(
        target,
        description=target.description or page.description,
        # A story's address is that of an article that people link to.
        url=target.url or page.url * (target.kind != "story"),
        reference=target.reference or prose,
    )


def attach(
    workspace: "Workspace",
    store: Store,
    pages: Sequence[tuple[Target, ReadPage]],
    on_progress: OnProgress | None,
) -> None:
    """Watch the targets, each with its page."""
    workspace.add([described(t, read.page) for t, read in pages], on_progress=on_progress)
    with store.database.writing():
        for target, read in pages:
            save(store, target.id, read)
            record_citations(store, target.id)
    workspace.pages.verdicts.refresh_lists()


def save(store: Store, target: str, read: ReadPage) -> bool:
    """Keep a page within the caller's transaction, and tell whether it is a new version."""
    stored, fetched = store.pages, read.fetched
    state, latest = stored.state(target), stored.latest(target)
    since = state.cited_since if state else {}
    is_new = latest is None or latest.version.text != fetched.version.text
    if is_new:
        time = stored.add_version(target, fetched.version, fetched.source.url, read.page)
        since = {url: since.get(url, time) for url in read.page.references}
    stored.put_state(
        target, PageState(fetched.source, wall_clock.utc(), "", fetched.validator, since)
    )
    return is_new


def new_citations(store: Store, target: str) -> list[Judgment]:
    """Judgments for the kept documents that a page cites. One that the editor undid stays so."""
    state, found = store.pages.state(target), {}
    for url, since in state.cited_since.items() if state else ():
        kept = [each[2] for each in store.documents.by_address(url) if not each[2].repost_of]
        # The posts of one thread differ only after the #, and some feeds have but one address.
        places = [_fragment(document.url) for document in kept]
        if any(places):
            kept = [d for d, place in zip(kept, places, strict=True) if place == _fragment(url)]
        for document in kept if len({each.title for each in kept}) == 1 else ():
            judgment = Judgment(target, document.id, "vital", datetime.fromtimestamp(since, UTC))
            latest = store.judgments.latest(target, document.id)
            is_settled = latest and (latest.grade in ("useful", "vital") or latest.made >= since)
            if not is_settled and not store.judgments.holds(judgment):
                found[document.id] = judgment
    return list(found.values())


def record_citations(store: Store, target: str) -> int:
    """Record them within the caller's transaction, and tell how many there were."""
    judgments = new_citations(store, target)
    for judgment in judgments:
        store.judgments.add(judgment, wall_clock.now())
    return len(judgments)


def _fragment(url: str) -> str:
    return clean_url(url).partition("#")[2]
