"""Finds rendered sentences in Markdown or HTML source. Neither parser reports positions."""

import re
from bisect import bisect_left
from html import unescape
from itertools import accumulate

from citeworthy.text.sentences import Span

INVISIBLE = "\0"
"""Stands in masked source for inline markup, which a sentence's end may pass over."""

_WORD = re.compile(r"&#?\w+;|[^\W_]+")
_CLOSING = re.compile(r"(?:&(?!nbsp)#?\w+;|[^\w\s]|_)*")
_TAIL = 30
_LOOK_AHEAD = 20_000


def mask(pattern: re.Pattern[str], source: str, filler: str) -> str:
    """The source with each match overwritten, so that positions stay."""
    return pattern.sub(lambda found: filler * len(found[0]), source)


class Locator:
    """Aligns text with its source by letters and digits alone. Ask in reading order."""

    def __init__(self, masked_source: str) -> None:
        self._source = masked_source
        words = list(_WORD.finditer(masked_source))
        letters = [_letters(unescape(word[0])) for word in words]
        self._letters = "".join(letters)
        self._letter_ends = list(accumulate(map(len, letters)))
        self._source_ends = [word.end() for word in words]
        self._done = 0

    def closing(self, text: str) -> Span | None:
        """The span of the punctuation and markup after a text's last word, if it is found."""
        whole = _letters(text)
        limit = self._done + len(whole) + _LOOK_AHEAD
        for wanted in (whole, whole[-_TAIL:]):
            if wanted and (start := self._letters.find(wanted, self._done, limit)) >= 0:
                self._done = start + len(wanted)
                end = self._source_ends[bisect_left(self._letter_ends, self._done)]
                closing = _CLOSING.match(self._source, end)
                return closing.span() if closing else None
        return None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
