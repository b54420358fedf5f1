"""The analyser: each document's language, tokens and terms, worked out for many at a time."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
import regex
from msgspec import Struct

from citeworthy.model.records import Article, Document
from citeworthy.text.languages import ENGLISH, language_of, stem, stop_words
from citeworthy.text.tokens import Hashes, hash_word, tokens, without_markup
from citeworthy.text.vectors import SparseVector, counted

NO_TERM = 0

_QUOTED_LINE = regex.compile(r"^[ \t]*>.*\n?", regex.MULTILINE)
_HEADLINE_WEIGHT = 3
_LEAD = 50
_OPENING, _OPENING_HEADLINE_WEIGHT = 500, 5
_MOST_REMEMBERED = 50_000


class Analysis(Struct, frozen=True, gc=False):
    """A title and text, without the lines that it quotes. A term is the hash of a stem."""

    language: str
    own_text: str
    title_length: int
    """In tokens, like `body_length`."""
    body_length: int
    word_hashes: Hashes
    """One for each token of the title, and then of the text."""
    word_terms: Hashes
    """Likewise their terms, with `NO_TERM` for a stop word."""
    hashes: Hashes
    """The distinct tokens, in order of their hashes."""
    bag: SparseVector
    """The terms. Those of the headline count several times."""
    opening: SparseVector
    """Those of the first few paragraphs, without links and handles, and with the headline heavier
    still. Stories go by these: by `bag`, a third fewer posts find the article they are about."""
    headline_terms: Hashes
    lead_terms: Hashes
    """Those of the headline and of the text's first lines."""


def analyse(documents: Iterable[Document | Article]) -> list[Analysis]:
    """Analyse each document. NumPy's cost for a call would outweigh the work on just one."""
    languages: list[str] = []
    own_texts: list[str] = []
    # Titles are the even parts, and texts the odd ones.
    parts: list[list[int]] = []
    openings: list[list[int]] = []
    for document in documents:
        text = document.text
        languages.append(language_of(document))
        own_texts.append(_QUOTED_LINE.sub("", text) if ">" in text else text)
        code_of = _vocabulary(languages[-1]).__getitem__
        opening = []
        for written in (document.title, own_texts[-1]):
            parts.append(list(map(code_of, tokens(written))))
            prose = without_markup(written)
            opening.append(parts[-1] if prose == written else list(map(code_of, tokens(prose))))
        openings.append(opening[0] * _OPENING_HEADLINE_WEIGHT + opening[1][:_OPENING])
    sizes = np.fromiter(map(len, parts), np.intp)
    codes = np.fromiter(chain.from_iterable(parts), np.uint64)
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
            languages,
            own_texts,
            sizes[::2].tolist(),
            sizes[1::2].tolist(),
            map(hashes.__getitem__, spans),
            map(terms.__getitem__, spans),
            distinct(hashes, np.ones(len(hashes), np.intp)),
            counted(owners, terms, repeats, len(own_texts)),
            _term_vectors(openings),
            distinct(terms, in_headline),
            distinct(terms, in_lead),
        )
    )


def terms_of(text: str, language: str = ENGLISH) -> list[int]:
    """The terms of one text in order, without its links and handles."""
    codes = _vocabulary(language)
    return [term for word in tokens(without_markup(text)) if (term := codes[word] >> 32) != NO_TERM]


def _term_vectors(texts: Sequence[list[int]]) -> list[SparseVector]:
    terms = (np.fromiter(chain.from_iterable(texts), np.uint64) >> 32).astype(np.int64)
    owners = np.arange(len(texts)).repeat(np.fromiter(map(len, texts), np.intp))
    return counted(owners, terms, terms != NO_TERM, len(texts))


class _Vocabulary(dict[str, int]):
    """For each token of one language its hash in the lower 32 bits, and above them its term."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._stop_words = stop_words(language)

    def __missing__(self, word: str) -> int:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        term = NO_TERM if word in self._stop_words else hash_word(stem(word, self._language))
        code = self[word] = term << 32 | hash_word(word)
        return code


_vocabulary = lru_cache(maxsize=12)(_Vocabulary)
