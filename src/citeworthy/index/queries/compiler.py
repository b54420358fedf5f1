"""Queries as one circuit of AND gates, whose inputs are phrases and pairs of nearby phrases.

A signal is a node's number, doubled, and plus one if it is negated. OR is a negated AND of
negations. Queries share the nodes that they have in common.
"""

from collections.abc import Iterable, Sequence

from citeworthy.index.queries.postings import filter_word
from citeworthy.text.queries.syntax import And, Filter, Near, Not, Or, Phrase, Query, matches_empty

PHRASE, NEAR, GATE = range(3)

Node = tuple[int, int, int, int]
"""A kind, and then: a phrase's number; two of them and a distance; or two signals."""

_PARTS_OF_FIELD = {"": ("title", "text"), "title": ("title",), "author": ("author",)}
# Longer words are mostly rarer, up to about this length.
_LONG_WORD = 10


class Circuit:
    """The compiled queries. Each output is on where its query's answer is not the usual one."""

    def __init__(self, queries: Iterable[Query]) -> None:
        self.phrases: dict[tuple[tuple[str, ...], tuple[str, ...]], int] = {}
        """The number of each phrase, by its words and the parts that it may stand in."""
        self.nodes: dict[Node, int] = {}
        self.outputs: list[int] = []
        self.triggers: list[list[str]] = []
        """For each query some words, of which a document must have one to turn its output on."""
        for query in queries:
            usual = matches_empty(query)
            self.outputs.append(self._signal(query) ^ usual)
            self.triggers.append(_triggers(query, not usual) or [])

    def _signal(self, query: Query) -> int:
        if isinstance(query, Phrase | Filter):
            return self._node((PHRASE, self._phrase(query), 0, 0))
        if isinstance(query, Not):
            return self._signal(query.clause) ^ 1
        if isinstance(query, Near):
            left, right = self._phrase(query.left), self._phrase(query.right)
            return self._node((NEAR, left, right, query.distance))
        negated = isinstance(query, Or)
        return self._all([self._signal(each) ^ negated for each in query.clauses]) ^ negated

    def _all(self, signals: Sequence[int]) -> int:
        if not (half := len(signals) // 2):
            return signals[0]
        return self._node((GATE, self._all(signals[:half]), self._all(signals[half:]), 0))

    def _node(self, node: Node) -> int:
        return 2 * self.nodes.setdefault(node, len(self.nodes))

    def _phrase(self, query: Phrase | Filter) -> int:
        if isinstance(query, Filter):
            return self.phrases.setdefault(
                ((filter_word(query),), (query.field,)), len(self.phrases)
            )
        key = (query.words, _PARTS_OF_FIELD[query.field])
        return self.phrases.setdefault(key, len(self.phrases))


def _triggers(query: Query, answer: bool) -> list[str] | None:
    """Words of which a document needs one for the query to give this answer, if there are any."""
    if isinstance(query, Not):
        return _triggers(query.clause, not answer)
    if isinstance(query, And | Or):
        of_clauses = [_triggers(clause, answer) for clause in query.clauses]
        known = [words for words in of_clauses if words]
        if isinstance(query, And) == answer:
            return min(known, key=_commonness, default=None)
        return [word for words in known for word in words] if known == of_clauses else None
    if not answer:
        return None
    if isinstance(query, Filter):
        return [filter_word(query)]
    words = query.words if isinstance(query, Phrase) else query.left.words + query.right.words
    return [max(words, key=len)]


def _commonness(words: list[str]) -> float:
    """A guess, which only affects speed. Most documents pass a filter on their language."""
    return sum([1 if "lang:" in word else 0.5 ** min(len(word), _LONG_WORD) for word in words])
