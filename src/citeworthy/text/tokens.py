"""Words, tokens and stems, and stable hashes of them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

from citeworthy.text.folding import UNSPACED, has_unspaced
from citeworthy.text.languages import ENGLISH, stem, stop_words

Hashes = NDArray[np.int64]

LINK = regex.compile(r"https?://[!-~]+")
# Links, whom a post cites or speaks to, and the ampersand as X escapes it.
_MARKUP = regex.compile(rf"{LINK.pattern}|(?:\b(?:RT|via) )?@[\w.]+|&amp;", regex.ASCII)
_WORD = regex.compile(r"\w+")
_UNSPACED_RUN = regex.compile(rf"[\w&&{UNSPACED}]+", regex.V1)
_CHARACTER = regex.compile(r".\p{M}*")
POSITIONAL_TOKEN = regex.compile(rf"[\w&&{UNSPACED}]\p{{M}}*|[\w--{UNSPACED}]+", regex.V1)
_ASCII_GAPS = bytes(code if _WORD.match(chr(code)) else 32 for code in range(256))
_ASCII_WORDS = _ASCII_GAPS.lower()
_COMMON_GAPS = "’‘“”—–…\xa0"


def words(text: str) -> list[str]:
    """The runs of letters and digits in a text, in lower case."""
    text = text.casefold()
    # The same result, several times sooner.
    if not text.isascii():
        for mark in _COMMON_GAPS:
            text = text.replace(mark, " ")
    if text.isascii():
        return text.encode().translate(_ASCII_GAPS).decode().split()
    return _WORD.findall(text)


def tokens(text: str) -> list[str]:
    """A text's words. In a script without spaces, each pair of characters counts as one."""
    return words(_UNSPACED_RUN.sub(_bigrams, text) if has_unspaced(text) else text)


def positional_tokens(text: str) -> list[str]:
    """A text's words. In a script without spaces, each character counts as one.

    Pairs of characters would not do for phrases, which may begin or end with a single one.
    """
    return POSITIONAL_TOKEN.findall(text.casefold()) if has_unspaced(text) else words(text)


def spaced_tokens(text: str) -> bytes:
    """The positional tokens in UTF-8, with one space or more between them."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS)
    return " ".join(positional_tokens(text)).encode()


def without_markup(text: str) -> str:
    """A text without its links and handles."""
    return _MARKUP.sub(" ", text) if "://" in text or "@" in text or "&amp;" in text else text


def stems(some: Iterable[str], language: str = ENGLISH) -> list[str]:
    """The stems of lower-case words, in order and without stop words."""
    stopped = stop_words(language)
    return [stem(word, language) for word in some if word not in stopped]


def terms(text: str, language: str = ENGLISH) -> list[str]:
    """A text's stems, in order and without stop words, links or handles."""
    return stems(tokens(without_markup(text)), language)


def ngrams(some: Sequence[str], longest: int) -> list[str]:
    """Every run of one to `longest` terms, joined by spaces."""
    runs = (zip(*(some[k:] for k in range(n)), strict=False) for n in range(1, longest + 1))
    return [" ".join(run) for of_length in runs for run in of_length]


def hash_word(word: str) -> int:
    """Unlike `hash`, the same in every process."""
    return crc32(word.encode())


def hash_words(some: Iterable[str]) -> Hashes:
    """The distinct hashes, in order, so that sums over them come out the same each time."""
    return np.sort(np.fromiter(set(map(crc32, map(str.encode, set(some)))), np.int64))


def _bigrams(run: regex.Match[str]) -> str:
    pairs = " ".join(map("".join, pairwise(_CHARACTER.findall(run[0]))))
    return f" {pairs or run[0]} "
