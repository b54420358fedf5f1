"""Documents taken apart into words and terms: once, and many at a time."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice, pairwise

import numpy as np
import regex
from msgspec import Struct

from citeworthy.text.tokens import Hashes, hash_word, words
from citeworthy.text.vectors import NO_TERM, SparseVector, counted, term_of

_QUOTED_LINE = regex.compile(r"^[ \t]*>.*\n?", regex.MULTILINE)
# The mark comes first, which lets the search skip ahead to one.
_SENTENCE_END = regex.compile(r"[.!?](?<=\p{Ll}{2}.|\d.)[\"”]?\s|\n\n|[。！？]")
_SENTENCES_READ, _READ_FOR_SENTENCES = 10, 5_000
_HEADLINE_WEIGHT = 3
_LEAD = 50
_MOST_REMEMBERED = 50_000


class Analysis(Struct, frozen=True, gc=False):
    """A title and text, without the lines that it quotes."""

    own_text: str
    title_words: list[str]
    body_words: list[str]
    word_hashes: Hashes
    """One for each word of the title, and then of the text."""
    word_terms: Hashes
    """Likewise their terms, with `NO_TERM` for a stop word."""
    hashes: Hashes
    """The distinct words, in order of their hashes."""
    bag: SparseVector
    """The terms. Those of the headline count several times."""
    headline_terms: Hashes
    lead_terms: Hashes
    """Those of the headline and of the text's opening."""


class _Codes(dict[str, int]):
    """For each word its hash in the lower 32 bits, and above them its term."""

    def __missing__(self, word: str) -> int:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        code = self[word] = term_of(word) << 32 | hash_word(word)
        return code


_CODES = _Codes()


def sentence_ends(text: str) -> list[int]:
    """Where a text's first ten sentences end."""
    ends = _SENTENCE_END.finditer(text, 0, _READ_FOR_SENTENCES)
    return [end.end() for end in islice(ends, _SENTENCES_READ)]


def terms_of(text: str) -> list[int]:
    """The terms of one text, in order."""
    return [term for word in words(text) if (term := _CODES[word] >> 32) != NO_TERM]


def analyse(titles_and_texts: Iterable[tuple[str, str]]) -> list[Analysis]:
    """The wording of each. NumPy's cost for a call would outweigh the work on just one."""
    own_texts: list[str] = []
    parts: list[list[str]] = []
    for title, text in titles_and_texts:
        own_texts.append(_QUOTED_LINE.sub("", text) if ">" in text else text)
        parts += (words(title), words(own_texts[-1]))
    sizes = np.fromiter(map(len, parts), np.intp)
    codes = np.fromiter(map(_CODES.__getitem__, chain.from_iterable(parts)), np.uint64)
    hashes, terms = (codes & 0xFFFFFFFF).astype(np.int64), (codes >> 32).astype(np.int64)

    starts = np.concatenate([[0], sizes.cumsum()])
    part = np.arange(len(parts)).repeat(sizes)
    owners, is_term = part // 2, terms != NO_TERM
    in_headline = is_term & (part % 2 == 0)
    in_lead = in_headline | (is_term & (np.arange(len(part)) - starts[part] < _LEAD))
    repeats = is_term + (_HEADLINE_WEIGHT - 1) * in_headline

    def distinct(values: Hashes, times: np.ndarray) -> Sequence[Hashes]:
        return [bag.terms for bag in counted(owners, values, times, len(own_texts))]

    spans = [slice(*ends) for ends in pairwise(starts[::2].tolist())]
    return list(
        map(
            Analysis,
            own_texts,
            parts[::2],
            parts[1::2],
            map(hashes.__getitem__, spans),
            map(terms.__getitem__, spans),
            distinct(hashes, np.ones(len(hashes), np.intp)),
            counted(owners, terms, repeats, len(own_texts)),
            distinct(terms, in_headline),
            distinct(terms, in_lead),
        )
    )
