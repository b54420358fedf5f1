"""A document as words, and the stable numbers that stand for them."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

Hashes = NDArray[np.int64]

# Chinese and Japanese leave no spaces, so each character counts as a word.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}]|[\w--\p{Han}\p{Hiragana}]+", regex.V1)
_ASCII_GAPS = bytes(code if _WORD.match(chr(code)) else 32 for code in range(256))
_COMMON_GAPS = "’‘“”—–…\xa0"
LINK = regex.compile(r"https?://\S+")


def words(text: str) -> list[str]:
    """The words of a text, in lower case."""
    text = text.casefold()
    # The same result, several times sooner.
    if not text.isascii():
        for mark in _COMMON_GAPS:
            text = text.replace(mark, " ")
    if text.isascii():
        return text.encode().translate(_ASCII_GAPS).decode().split()
    return _WORD.findall(text)


def hash_word(word: str) -> int:
    """Unlike `hash`, the same in every process."""
    return crc32(word.encode())


def hash_words(some: Iterable[str]) -> Hashes:
    """The distinct hashes, in order, so that sums over them come out the same each time."""
    return np.sort(np.fromiter(set(map(crc32, map(str.encode, set(some)))), np.int64))
