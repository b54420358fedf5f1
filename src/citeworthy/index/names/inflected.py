"""Names whose words bear case endings or joined prefixes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import regex

from citeworthy.index.names.matcher import Found
from citeworthy.model.names import Name
from citeworthy.text.folding import fold
from citeworthy.text.inflection import Inflector

_WORD = regex.compile(r"[\p{L}\p{M}\p{Nd}\xad]+")
_PLAIN_GAP = regex.compile(r"[^\S\n]*+[\n\-‐‑–־]?[^\S\n]*+")
_LONGEST_WORD = 60
_WORDS_REMEMBERED = 50_000


class _Node(dict[str, "_Node"]):
    """A trie of folded words. `names` are those that end here."""

    def __init__(self) -> None:
        self.names: list[Name] = []


class InflectedMatcher:
    """Finds the names of which at least one word is inflected. `Matcher` finds the others."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._root = _Node()
        for name in names:
            if name.case != "tag":
                node = self._root
                for word in _WORD.findall(name.text):
                    node = node.setdefault(fold(word), _Node())
                node.names.append(name)
        self._openings = lru_cache(_WORDS_REMEMBERED)(self._find_openings)

    def find(self, text: str, inflector: Inflector) -> Iterator[Found]:
        """The start, end and name of every such match, overlapping ones too."""
        words = list(_WORD.finditer(text))
        for first, word in enumerate(words):
            if len(word[0]) <= _LONGEST_WORD and (found := self._openings(word[0], inflector)):
                alone, longer = found
                yield from ((*word.span(), name) for name in alone if _has_case(name, word[0]))
                yield from _continued(text, words, first, longer, inflector)

    def _find_openings(
        self, word: str, inflector: Inflector
    ) -> tuple[list[Name], list[tuple[_Node, bool]]] | None:
        """The names that a word inflects by itself, and the steps to those that it may open."""
        bases = sorted(inflector.bases(fold(word), is_first=True, is_alone=True))
        alone = [name for base in bases if base in self._root for name in self._root[base].names]
        longer = [step for step in _steps(self._root, word, inflector, is_first=True) if step[0]]
        return (alone, longer) if alone or longer else None


def _steps(
    node: _Node, word: str, inflector: Inflector, *, is_first: bool
) -> list[tuple[_Node, bool]]:
    """The nodes that a word leads to, each with whether it took an inflection to get there."""
    folded = fold(word)
    forms = [folded, *sorted(inflector.bases(folded, is_first=is_first, is_alone=False))]
    return [(node[form], form != folded) for form in forms if form in node]


def _continued(
    text: str,
    words: Sequence[regex.Match[str]],
    first: int,
    paths: list[tuple[_Node, bool]],
    inflector: Inflector,
) -> Iterator[Found]:
    """The matches of several words that open with the `first`."""
    start, odd_gaps = words[first].start(), set()
    for last in range(first + 1, len(words)):
        word = words[last]
        if not paths or len(word[0]) > _LONGEST_WORD:
            return
        if not _PLAIN_GAP.fullmatch(gap := text[words[last - 1].end() : word.start()]):
            odd_gaps.add(gap)
        paths = [
            (following, was_inflected or is_inflected)
            for node, was_inflected in paths
            for following, is_inflected in _steps(node, word[0], inflector, is_first=False)
        ]
        for name in (name for node, is_inflected in paths if is_inflected for name in node.names):
            # Punctuation parts two names, unless the name has it too: "John F. Kennedy".
            is_unbroken = all(gap in name.text for gap in odd_gaps)
            if is_unbroken and (name.case == "any" or _has_case(name, words[first][0])):
                yield start, word.end(), name


def _has_case(name: Name, word: str) -> bool:
    """Whether a word has a name's capitals. Without them, one inflected word is a common noun."""
    if name.case == "upper":
        return word[:2].isupper()
    return name.text[0].islower() or not word[0].islower()
