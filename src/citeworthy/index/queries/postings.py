"""A positional index of one batch of documents, in which many phrases are found at once."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from citeworthy.index.queries.vocabulary import UNUSED, VERBATIM, Vocabulary
from citeworthy.model.records import Document
from citeworthy.text.boundaries import Positions
from citeworthy.text.languages import language_of
from citeworthy.text.queries.syntax import Filter
from citeworthy.text.tokens import spaced_tokens
from citeworthy.text.urls import site_and_path

_MOST_LABELS = 20


def filter_word(wanted: Filter) -> str:
    """The word or prefix that finds the documents that pass a filter."""
    return f"{VERBATIM}{wanted.field}:{wanted.value}" + "*" * (wanted.field == "site")


def _author(document: Document) -> bytes:
    account = document.account
    names = (account.name, account.handle) if account else ()
    return spaced_tokens(" ".join([document.author, *names]))


def _sites(document: Document) -> bytes:
    """The address under its host and each domain above that."""
    if not (site := document.url and site_and_path(document.url)):
        return b""
    host, slash, path = site.partition("/")
    ending = f"{slash}{path}/ "
    return (ending.join(_domains(host)) + ending).encode(errors="replace")


@lru_cache(maxsize=20_000)
def _domains(host: str) -> list[str]:
    labels = host.split(".")[-_MOST_LABELS:]
    return [f"{VERBATIM}site:{'.'.join(labels[first:])}" for first in range(len(labels))]


# The parts of a document, each as its tokens with spaces between them.
PARTS: dict[str, Callable[[Document], bytes]] = {
    "title": lambda document: spaced_tokens(document.title),
    "text": lambda document: spaced_tokens(document.text),
    "author": _author,
    "site": _sites,
    "lang": lambda document: f"{VERBATIM}lang:{language_of(document)}".encode(),
}
_PART_BITS = {part: 1 << number for number, part in enumerate(PARTS)}


def part_mask(parts: Collection[str]) -> int:
    """Some parts as one number."""
    return sum(_PART_BITS[part] for part in parts)


def ranges(starts: Positions, counts: Positions) -> tuple[Positions, Positions]:
    """The numbers in some ranges, one after another, and for each the index of its range."""
    owners = np.arange(len(counts)).repeat(counts)
    return (starts - counts.cumsum() + counts).take(owners) + np.arange(len(owners)), owners


class Phrases(NamedTuple):
    """Phrases as columns. Each has `lengths` words from `firsts` on, and a mask of parts.

    A word is the codes from `lows` up to `highs`.
    """

    firsts: Positions
    lengths: Positions
    parts: Positions
    lows: Positions
    highs: Positions


class Postings:
    """The tokens of some documents, numbered throughout, and ordered by their codes."""

    def __init__(
        self, documents: Sequence[Document], parts: Sequence[str], vocabulary: Vocabulary
    ) -> None:
        texts = [text for part in parts for text in map(PARTS[part], documents)]
        starts, self._codes = vocabulary.encode(b" ".join(texts))
        offsets = np.fromiter(map(len, [b"", *texts]), np.intp).cumsum() + np.arange(len(texts) + 1)
        self._text_starts = starts.searchsorted(offsets)
        self._texts = np.arange(len(texts), dtype=np.int32).repeat(np.diff(self._text_starts))
        self._documents = np.tile(np.arange(len(documents)), len(parts))
        self._parts = np.array([_PART_BITS[part] for part in parts]).repeat(len(documents))
        used = (self._codes != UNUSED).nonzero()[0]
        codes = self._codes.take(used).astype(np.intp)
        self._positions = np.sort(codes << 32 | used) & 0xFFFFFFFF
        counts = np.bincount(codes, minlength=vocabulary.size)
        self.codes_present = counts.nonzero()[0]
        self._before = np.concatenate([[0], counts.cumsum()])

    def documents_at(self, positions: Positions) -> Positions:
        """The index of the document that each position is in."""
        return self._documents.take(self._texts.take(positions))

    def most_occurrences(self, phrases: Phrases, chosen: Positions) -> Positions:
        """A ceiling on the work for each chosen phrase: how often its first word occurs."""
        words = phrases.firsts.take(chosen)
        ends = self._before.take(phrases.highs.take(words))
        counts: Positions = ends - self._before.take(phrases.lows.take(words))
        return counts

    def find(self, phrases: Phrases, chosen: Positions) -> tuple[Positions, Positions]:
        """Each occurrence of the chosen phrases: the index in `chosen`, and the position."""
        firsts, lengths = phrases.firsts.take(chosen), phrases.lengths.take(chosen)
        words, owners = ranges(firsts, lengths)
        begins = self._before.take(phrases.lows.take(words))
        counts = self._before.take(phrases.highs.take(words)) - begins
        # A phrase is looked for only where its rarest word stands.
        ranked = counts << 32 | np.arange(len(words))
        rarest = np.minimum.reduceat(ranked, lengths.cumsum() - lengths) & 0xFFFFFFFF
        entries, owners = ranges(begins.take(rarest), counts.take(rarest))
        starts = self._positions.take(entries)
        texts = self._texts.take(starts)
        starts -= (words.take(rarest) - firsts).take(owners)
        holds = self._parts.take(texts) & phrases.parts.take(chosen).take(owners) > 0
        unsure = (holds & (lengths > 1).take(owners)).nonzero()[0]
        offset = 0
        while len(unsure):
            owner, text, at = owners.take(unsure), texts.take(unsure), starts.take(unsure) + offset
            codes, word = self._codes.take(at, mode="clip"), firsts.take(owner) + offset
            fits = (phrases.lows.take(word) <= codes) & (codes < phrases.highs.take(word))
            fits &= (self._text_starts.take(text) <= at) & (at < self._text_starts.take(text + 1))
            holds[unsure] = fits
            offset += 1
            unsure = unsure[fits & (lengths.take(owner) > offset)]
        return owners[holds], starts[holds]

    def near(
        self, phrases: Phrases, left: Positions, right: Positions, distances: Positions
    ) -> tuple[Positions, Positions]:
        """Where some pairs of phrases stand close enough: the pair's index, and a position."""
        distinct, sides = np.unique(np.concatenate([left, right]), return_inverse=True)
        owners, starts = self.find(phrases, distinct)
        keys = np.sort(owners << 32 | starts)
        counts = np.bincount(owners, minlength=len(distinct))
        left, right = sides.reshape(2, -1)
        is_rarer = counts.take(left) <= counts.take(right)
        rare, other = np.where(is_rarer, left, right), np.where(is_rarer, right, left)
        entries, pairs = ranges((counts.cumsum() - counts).take(rare), counts.take(rare))
        starts, lengths = keys.take(entries) & 0xFFFFFFFF, phrases.lengths.take(distinct)
        texts, reach, other = self._texts.take(starts), distances.take(pairs), other.take(pairs)
        after, before = starts + lengths.take(rare).take(pairs), starts - lengths.take(other)
        holds = np.zeros(len(pairs), np.bool_)
        for first, last in (
            (after, np.minimum(after + reach, self._text_starts.take(texts + 1) - 1)),
            (np.maximum(before - reach, self._text_starts.take(texts)), before),
        ):
            low, high = (other << 32) + first, (other << 32) + last
            following = keys.take(keys.searchsorted(low), mode="clip")
            holds |= (low <= following) & (following <= high)
        return pairs[holds], starts[holds]
