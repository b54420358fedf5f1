"""The analyser: each document's language, tokens and terms, worked out for many at a time."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
import regex
from msgspec import Struct

from citeworthy.model.records import Article, Document
from citeworthy.text.languages import ENGLISH, language_of, stem, stop_words
from citeworthy.text.tokens import Hashes, hash_word, markup_words, tokens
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
    """The distinct tokens and words of links and handles, in order of their hashes."""
    bag: SparseVector
    """The terms. Those of the headline count several times."""
    opening: SparseVector
    """Those of the first few paragraphs, with the headline heavier still. Stories go by these:
    by `bag`, a third fewer posts find the article that they are about."""
    headline_terms: Hashes
    lead_terms: Hashes
    """Those of the headline and of the text's first lines."""


def analyse(documents: Iterable[Document | Article]) -> list[Analysis]:
    """Analyse each document. NumPy's cost for a call would outweigh the work on just one."""
    languages: list[str] = []
    own_texts: list[str] = []
    # Titles are the even parts, and texts the odd ones.
    parts: list[list[int]] = []
    # Links and handles say little of a text's subject, but help to tell what is cited.
    markup: list[tuple[int, int]] = []
    for number, document in enumerate(documents):
        text = document.text
        languages.append(language_of(document))
        own_texts.append(_QUOTED_LINE.sub("", text) if ">" in text else text)
        code_of = _vocabulary(languages[-1]).__getitem__
        parts += (list(map(code_of, tokens(each))) for each in (document.title, own_texts[-1]))
        markup += ((number, hash_word(word)) for word in markup_words(own_texts[-1]))
    sizes = np.fromiter(map(len, parts), np.intp)
    codes = np.fromiter(chain.from_iterable(parts), np.uint64)
    hashes, terms = (codes & 0xFFFFFFFF).astype(np.int64), (codes >> 32).astype(np.int64)

    starts = np.concatenate([[0], sizes.cumsum()])
    part = np.arange(len(parts)).repeat(sizes)
    owners, is_term = part // 2, terms != NO_TERM
    in_headline = is_term & (part % 2 == 0)
    places = np.arange(len(part)) - starts[part]
    in_lead = in_headline | (is_term & (places < _LEAD))
    in_opening = np.where(in_headline, _OPENING_HEADLINE_WEIGHT, is_term & (places < _OPENING))
    repeats = is_term + (_HEADLINE_WEIGHT - 1) * in_headline

    markup_owners, markup_hashes = np.array(markup, np.int64).reshape(-1, 2).T

    def distinct(owners: Hashes, values: Hashes) -> Sequence[Hashes]:
        times = np.ones(len(values), np.intp)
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
            distinct(np.append(owners, markup_owners), np.append(hashes, markup_hashes)),
            counted(owners, terms, repeats, len(own_texts)),
            counted(owners, terms, in_opening, len(own_texts)),
            distinct(owners[in_headline], terms[in_headline]),
            distinct(owners[in_lead], terms[in_lead]),
        )
    )


def terms_of(text: str, language: str = ENGLISH) -> list[int]:
    """The terms of one text, in order."""
    codes = _vocabulary(language)
    return [term for word in tokens(text) if (term := codes[word] >> 32) != NO_TERM]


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
