"""Where a document has the words of a query that it matches."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice, takewhile

from citeworthy.model.records import Document, Mention
from citeworthy.text.folding import fold
from citeworthy.text.queries.syntax import Near, Phrase, Query, wanted_terms
from citeworthy.text.tokens import POSITIONAL_TOKEN

_CHARACTERS_READ, _MOST_MENTIONS = 100_000, 100

_fold = lru_cache(maxsize=50_000)(fold)


class Highlighter:
    """One document, read once for all its queries."""

    def __init__(self, document: Document) -> None:
        self._parts = (_Part(document.title, in_title=True), _Part(document.text, in_title=False))

    def mentions(self, query: Query) -> list[Mention]:
        """The places of the phrases that a query looks for, in order and without overlaps."""
        mentions: list[Mention] = []
        for part in self._parts:
            terms = set(wanted_terms(query))
            spans = {span for each in terms for span in islice(part.spans(each), _MOST_MENTIONS)}
            done = 0
            for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
                if start >= done:
                    mentions.append(Mention(part.text[start:end], part.in_title, start, end))
                    done = end
        return mentions[:_MOST_MENTIONS]


class _Part:
    def __init__(self, text: str, *, in_title: bool) -> None:
        self.text, self.in_title = text[:_CHARACTERS_READ], in_title
        self._found: dict[Phrase, list[int]] = {}

    @cached_property
    def _tokens(self) -> tuple[list[tuple[int, int]], list[str], list[int]]:
        """The spans of the tokens, their folded words, and their numbers in order of those."""
        found = list(POSITIONAL_TOKEN.finditer(self.text))
        words = [_fold(each[0]) for each in found]
        return (
            [each.span() for each in found],
            words,
            sorted(range(len(words)), key=words.__getitem__),
        )

    def spans(self, term: Phrase | Near) -> Iterator[tuple[int, int]]:
        """The sides of NEAR count only where they are near each other."""
        if isinstance(term, Phrase):
            places = [(term, start) for start in self._starts(term)]
        else:
            orders = ((term.left, term.right), (term.right, term.left))
            places = [place for sides in orders for place in self._near(*sides, term.distance)]
        for phrase, start in sorted(places, key=lambda place: place[1]):
            spans = self._tokens[0]
            yield spans[start][0], spans[start + len(phrase.words) - 1][1]

    def _near(self, one: Phrase, other: Phrase, distance: int) -> Iterator[tuple[Phrase, int]]:
        others = self._starts(other)
        for start in self._starts(one):
            first = bisect_left(others, start - len(other.words) - distance)
            if first < bisect_right(others, start + len(one.words) + distance):
                yield one, start

    def _starts(self, phrase: Phrase) -> list[int]:
        """The numbers of the tokens at which a phrase begins, in order."""
        if phrase.field not in ("", "title" if self.in_title else ""):
            return []
        if phrase not in self._found:
            _, words, ordered = self._tokens
            opening, length = phrase.words[0], len(phrase.words)
            first = bisect_left(ordered, opening.rstrip("*"), key=words.__getitem__)
            following = map(ordered.__getitem__, range(first, len(ordered)))
            self._found[phrase] = sorted(
                start
                for start in takewhile(lambda place: _fits(opening, words[place]), following)
                if start + length <= len(words)
                and all(map(_fits, phrase.words, words[start : start + length]))
            )
        return self._found[phrase]


def _fits(wanted: str, word: str) -> bool:
    return word.startswith(wanted[:-1]) if wanted.endswith("*") else word == wanted
