"""The few lines of a document that show why it matched."""

import re
from collections.abc import Sequence

from citeworthy.model.records import Document, Mention
from citeworthy.model.results import Passage

_SENTENCE_END = re.compile(r"[.!?][\"”’]?\s+|[。！？]|\n\s*\n")
_QUOTED = re.compile(r"(?m:^[ \t]*>.*\n?)|(?s:\[quote\b[^\]]*\].*?\[/quote\])")
_MOST_QUOTED = 20_000
_BEFORE, _AFTER = 110, 150


def passage(document: Document, mentions: Sequence[Mention]) -> Passage:
    """The sentence with the best mention, or else the opening of the author's own words."""
    if not mentions:
        own = _QUOTED.sub("", document.text[:_MOST_QUOTED]).strip()
        return Passage(after=opening(own or document.text, _BEFORE + _AFTER))
    # The headline is shown anyway, so a mention in the text tells more.
    mention = min(mentions, key=lambda m: (m.in_title, m.weak, m.start))
    text = document.title if mention.in_title else document.text
    before = text[max(0, mention.start - _BEFORE) : mention.start]
    *earlier, before = _SENTENCE_END.split(before)
    if not earlier and mention.start > _BEFORE:
        before = "…" + before.split(" ", 1)[-1]
    after = _shorten(_one_line(text[mention.end : mention.end + 4 * _AFTER]), _AFTER)
    return Passage(_one_line(before).lstrip(), _one_line(text[mention.start : mention.end]), after)


def opening(text: str, length: int) -> str:
    """A text's first words."""
    return _shorten(_one_line(text[: 4 * length]).lstrip(), length)


def _one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text)


def _shorten(text: str, length: int) -> str:
    return text.rstrip() if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"
