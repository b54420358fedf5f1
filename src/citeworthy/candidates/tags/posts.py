"""A post as the recoverers see it: its terms without its tags, and the tags apart."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import chain, islice, pairwise
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

from citeworthy.model.records import Document, is_post
from citeworthy.text import hashtags
from citeworthy.text.folding import UNSPACED, has_unspaced
from citeworthy.text.languages import language_of
from citeworthy.text.tokens import LINK, hash_word, terms, words

TermIds = NDArray[np.int32]

LONGEST_POST = 5_000
MOST_TAGS = 12
_MOST_WORDS = 120
_NOT_ASCII = regex.compile(r"[^\x00-\x7f]+")
_EMOJI = regex.compile(r"\p{Regional_Indicator}{2}|\p{Extended_Pictographic}")
_HANDLE = regex.compile(r"@(?<!\w@)\w+(?:[.@-]\w+)*")
_UNSPACED = regex.compile(UNSPACED)
_HUMP = regex.compile(
    r"_|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\D)(?=\d)|(?<=\d)(?=\D)", regex.V1
)


def is_taggable(document: Document) -> bool:
    """Whether a document is a short, untitled post that says something of its own."""
    is_short = is_post(document) and not document.title and len(document.text) <= LONGEST_POST
    return is_short and not document.repost_of and not document.deleted


def tags_of(document: Document) -> dict[str, str]:
    """The first tags that a post's author wrote, by identity."""
    written = hashtags.written(document) if is_taggable(document) else {}
    return dict(islice(written.items(), MOST_TAGS))


def account(name: str) -> str:
    """What all spellings of an account's name share."""
    return name.lstrip("@").casefold()


def account_number(name: str) -> int:
    """A number for an account that is the same in every process."""
    return hash_word(account(name))


def handles(text: str) -> list[str]:
    """The accounts that a text mentions, in lower case and without their "@"."""
    return [account(handle) for handle in _HANDLE.findall(text)] if "@" in text else []


@lru_cache(maxsize=20_000)
def stems_of_tag(spelling: str, language: str) -> tuple[str, ...]:
    """The stems of the words that are run together in a tag such as "BuildBackBetter"."""
    return tuple(_unaccented(terms(_HUMP.sub(" ", spelling), language)))


def is_pair(terms: TermIds) -> NDArray[np.bool_]:
    """Which terms stand for two adjacent words."""
    return (terms & 1).astype(bool)


class Post:
    """A post with its tags hidden, so that tagged and untagged ones look alike."""

    def __init__(self, document: Document, time: float) -> None:
        self.document = document
        self.time = time
        self.author = account(document.author)

    @cached_property
    def language(self) -> str:
        """The language that it gives, or else the one detected."""
        return language_of(self.document)

    @cached_property
    def _text(self) -> str:
        return hashtags.remove(self.document.text[:LONGEST_POST])

    @cached_property
    def words(self) -> list[str]:
        """Its words in order, folded as tags are. In a script without spaces, each character."""
        text = LINK.sub(" ", self._text)
        spaced = _UNSPACED.sub(r" \g<0> ", text) if has_unspaced(text) else text
        return _unaccented(words(spaced)[:_MOST_WORDS])

    @cached_property
    def stems(self) -> list[str]:
        """The stems of its words in order, without stop words."""
        return _unaccented(terms(self._text, self.language)[:_MOST_WORDS])

    @cached_property
    def terms(self) -> TermIds:
        """Sorted hashes of its stems, handles, links and emoji (even) and pairs of stems (odd)."""
        marks = [f"@{handle}" for handle in handles(self._text)]
        marks += [*LINK.findall(self._text), *self.document.links]
        marks += (
            [] if self._text.isascii() else _EMOJI.findall(" ".join(_NOT_ASCII.findall(self._text)))
        )
        return _hashed([*self.stems, *marks[:_MOST_WORDS]], map(" ".join, pairwise(self.stems)))

    def terms_with(self, spellings: Iterable[str]) -> TermIds:
        """Its terms and those of its tags, by which later posts in plain words can find it."""
        parts = [stems_of_tag(spelling, self.language) for spelling in spellings]
        pairs = (" ".join(pair) for some in parts for pair in pairwise(some))
        return _distinct(np.concatenate([self.terms, _hashed(chain(*parts), pairs)]))


def _hashed(singles: Iterable[str], pairs: Iterable[str]) -> TermIds:
    even, odd = (
        np.fromiter(map(crc32, map(str.encode, some)), np.int64) for some in (singles, pairs)
    )
    return _distinct(np.concatenate([even >> 2 << 1, odd >> 1 | 1]))


def _distinct(hashes: NDArray[np.integer]) -> TermIds:
    return np.array(sorted(set(hashes.tolist())), np.int32)


def _unaccented(some: list[str]) -> list[str]:
    return [word if word.isascii() else hashtags.identity(word) for word in some]
