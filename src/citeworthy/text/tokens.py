"""Tokens, stems and stop words, and stable hashes of them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
import regex
import Stemmer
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


STOP_WORDS = frozenset(
    words(
        """
        a about after all also am an and any are as at be because been before being but by can
        could d did do does for from had has have he her here him his how i if in into is it its
        just ll m me more most my no not of on one only or other our out over re s said she should
        so some such t than that the their them then there these they this those to up us ve was
        we were what when where which while who will with would you your
        """
    )
)


def hash_word(word: str) -> int:
    """Unlike `hash`, the same in every process."""
    return crc32(word.encode())


def hash_words(some: Iterable[str]) -> Hashes:
    """The distinct hashes, in order, so that sums over them come out the same each time."""
    return np.sort(np.fromiter(set(map(crc32, map(str.encode, set(some)))), np.int64))


@lru_cache(maxsize=30_000)
def stem(word: str) -> str:
    """A word's English stem. Words in other scripts stay as they are."""
    # A stemmer must not be shared between threads, and is cheap to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


def stems(some: Iterable[str]) -> list[str]:
    """The stems of lower-case words, in order and without stop words."""
    return [stem(word) for word in some if word not in STOP_WORDS]


def terms(text: str) -> list[str]:
    """A text's stems, in order and without stop words."""
    return stems(words(text))


def ngrams(some: Sequence[str], longest: int) -> list[str]:
    """Every run of one to `longest` terms, joined by spaces."""
    runs = (zip(*(some[k:] for k in range(n)), strict=False) for n in range(1, longest + 1))
    return [" ".join(run) for of_length in runs for run in of_length]
