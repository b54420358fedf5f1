"""Fetching the text of the articles that a story lists, since Techmeme shows only headlines."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from citeworthy.errors import CiteworthyError
from citeworthy.live.articles import Articles
from citeworthy.network.client import Client
from citeworthy.records import Target

_LONGEST_EXCERPT = 600
_TEXT_KEPT = 20_000
_AT_ONCE = 8


def with_texts(stories: Sequence[Target], notes: list[str]) -> list[Target]:
    """The stories with what text could be had. Pages that could not be read go into `notes`."""
    wanted = {a.url: None for s in stories for a in s.articles if len(a.text) <= _LONGEST_EXCERPT}
    failures = []
    with Client() as client:
        pages, threads = Articles(client), ThreadPoolExecutor(_AT_ONCE)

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
