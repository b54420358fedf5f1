"""A document as words, and the stable numbers that stand for them."""

from collections.abc import Iterable
from functools import cached_property
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

Hashes = NDArray[np.int64]

# Chinese and Japanese leave no spaces, so each character counts as a word.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}]|[\w--\p{Han}\p{Hiragana}]+", regex.V1)
_ASCII_GAPS = {code: " " for code in range(128) if not _WORD.match(chr(code))}
_COMMON_GAPS = "’‘“”—–…\xa0"
_QUOTED_LINE = regex.compile(r"^[ \t]*>.*\n?", regex.MULTILINE)
LINK = regex.compile(r"https?://\S+")


def words(text: str) -> list[str]:
    """The words of a text, in lower case."""
    text = text.casefold()
    # The same result, several times sooner.
    if not text.isascii():
        for mark in _COMMON_GAPS:
            text = text.replace(mark, " ")
    return text.translate(_ASCII_GAPS).split() if text.isascii() else _WORD.findall(text)


def hash_word(word: str) -> int:
    """Unlike `hash`, the same in every process."""
    return crc32(word.encode())


def hash_words(some: Iterable[str]) -> Hashes:
    """The distinct hashes, in order, so that sums over them come out the same each time."""
    return np.sort(np.fromiter(set(map(crc32, map(str.encode, set(some)))), np.int64))


class Wording:
    """A title and text, taken apart once for all the features that need it."""

    def __init__(self, title: str, text: str) -> None:
        self.own_text = _QUOTED_LINE.sub("", text) if ">" in text else text
        self.title_words = words(title)
        self.body_words = words(self.own_text)

    @cached_property
    def hashes(self) -> Hashes:
        """The distinct words of title and text."""
        return hash_words(self.title_words + self.body_words)
