"""Feeding Techmeme's editions to an intake: the stories first, and the cited posts last."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from citeworthy.formats.readers.techmeme import Edition
from citeworthy.model.errors import CiteworthyError, InputError
from citeworthy.model.records import Document, Judgment, Target
from citeworthy.pipeline.intake import Intake
from citeworthy.store import Store
from citeworthy.text.urls import canonical_url

_LONGEST_EXCERPT = 600
_TEXT_KEPT = 20_000
_AT_ONCE = 8


def feed_stories(intake: Intake, editions: Sequence[Edition], *, fetch: bool = False) -> None:
    """Watch the stories, each merged with its other snapshots. A removed one stays removed."""
    store = intake.store
    stories: dict[str, Target] = {}
    with store.database.reading():
        for story in (story for edition in editions for story in edition.targets):
            if known := stories.get(story.id) or store.targets.get(story.id):
                stories[story.id] = _merged(known, story)
            elif not store.targets.was_ever_watched(story.id):
                stories[story.id] = story
    targets = list(stories.values())
    if fetch:
        targets = with_texts(targets, intake.report.notes)
    intake.add_targets(enumerate(targets), _refuse)


def feed_citations(intake: Intake, editions: Sequence[Edition]) -> None:
    """Record the citations. Techmeme's shortened copy stands in only for a post that is not kept.

    A citation counts from the first page that shows it, and never overrules the editor.
    """
    store = intake.store
    posts = {post.id: post for edition in reversed(editions) for post in edition.documents}
    cited = [judgment for edition in editions for judgment in edition.judgments]
    first: dict[tuple[str, str], Judgment] = {}
    with store.database.reading():
        kept = {id: real for id, post in posts.items() if (real := _kept_id(store, post))}
        for judgment in sorted(cited, key=lambda each: each.time.timestamp() if each.time else 0):
            pair = (judgment.target, kept.get(judgment.document, judgment.document))
            if store.judgments.grade(*pair) is None:
                first.setdefault(pair, replace(judgment, document=pair[1]))
    missing = sorted((post for post in posts.values() if post.id not in kept), key=lambda p: p.time)
    intake.add_judgments(enumerate(first.values()))
    intake.add_documents(enumerate(missing), _refuse)
    intake.report.unchanged += len(kept) + len(cited) - len(first)


def _kept_id(store: Store, post: Document) -> str | None:
    if store.documents.get(post.id):
        return post.id
    return next((document.id for _, _, document in store.documents.by_address(post.url)), None)


def _merged(known: Target, met: Target) -> Target:
    """Stories grow, so the snapshot with more articles decides their order."""
    fuller, other = (met, known) if len(met.articles) > len(known.articles) else (known, met)
    articles = {canonical_url(article.url): article for article in fuller.articles}
    for article in other.articles:
        same = articles.setdefault(address := canonical_url(article.url), article)
        if len(article.text) > len(same.text):
            articles[address] = replace(same, text=article.text)
    is_renamed = not known.articles or known.name != known.articles[0].title
    return replace(
        known,
        name=known.name if is_renamed else fuller.name,
        # A page that does not tell the time gives the start of the day.
        time=max(filter(None, (known.time, met.time))),
        articles=tuple(articles.values()),
    )


def _refuse(_: int, cause: str) -> None:
    raise InputError(cause)


def with_texts(stories: Sequence[Target], notes: list[str]) -> list[Target]:
    """The stories with what text could be had. Pages that could not be read go into `notes`."""
    # Imported late: httpx takes a while to load.
    from citeworthy.connectors.articles import ArticleFetcher
    from citeworthy.connectors.http.client import Client

    wanted = {a.url: None for s in stories for a in s.articles if len(a.text) <= _LONGEST_EXCERPT}
    failures = []
    with Client() as client:
        pages, threads = ArticleFetcher(client), ThreadPoolExecutor(_AT_ONCE)

        def text_at(url: str) -> str:
            try:
                return pages.fetch(url, trusted="").text[:_TEXT_KEPT]
            except CiteworthyError as error:
                failures.append(f"{url}: {error}")
                return ""

        try:
            texts = dict(zip(wanted, threads.map(text_at, wanted), strict=True))
        finally:
            # Ctrl-C must not wait for the whole queue.
            threads.shutdown(cancel_futures=True)
    if failures:
        notes.append(
            f"articles that keep only their headline or excerpt: {len(failures):,}, "
            f"such as {min(failures)}"
        )
    return [
        replace(
            story,
            articles=tuple(
                replace(each, text=max(each.text, texts.get(each.url, ""), key=len))
                for each in story.articles
            ),
        )
        for story in stories
    ]
