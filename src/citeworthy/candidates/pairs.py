"""The candidate record that history and the features share."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import islice
from operator import attrgetter

from citeworthy.candidates.entities.resemblance import ComparedAhead
from citeworthy.index.near_duplicates import Shingles
from citeworthy.model.records import Document, Grade, Mention, Tie
from citeworthy.text.analyser import Analysis, analyse
from citeworthy.text.sentences import sentence_spans
from citeworthy.text.tokens import tokens

BY_QUERY = Tie("query")

_IS_MEMBER, _IS_WEAK = attrgetter("member"), attrgetter("weak")
_SENTENCES_READ, _READ_FOR_SENTENCES = 10, 5_000


class Arrival:
    """A document as the stream delivered it: the `number`th, at `time` by the stream's clock."""

    def __init__(self, number: int, time: float, document: Document) -> None:
        self.number = number
        self.time = time
        self.document = document
        self.candidates: dict[str, list[Mention]] = {}
        self.ties: dict[str, list[Tie]] = {}
        self.query_hits: Collection[str] = ()
        """See `TargetQueries`."""
        self.compared_ahead: ComparedAhead | None = None
        self.text_features: dict[str, bytes] = {}
        """By target, a row with the features that rest on the text alone."""
        self.shared_features: Sequence[tuple[int, float]] = ()
        """Column and value of the other features that are the same for all its targets."""

    def tie(self, target: str, tie: Tie) -> None:
        """Make the document a candidate for a target, or give one more ground for that."""
        self.ties.setdefault(target, []).append(tie)

    @cached_property
    def analysis(self) -> Analysis:
        """Its language, tokens and terms."""
        return analyse([self.document])[0]

    @cached_property
    def body_words(self) -> list[str]:
        """The tokens of its own text, spelt out. Few documents need more than their hashes."""
        return tokens(self.analysis.own_text)

    @cached_property
    def fingerprints(self) -> list[int]:
        """A few hashes, of which its copies have several too."""
        return Shingles(self.document.title, self.document.text, self.analysis).fingerprints

    @cached_property
    def sentence_ends(self) -> list[int]:
        """Where the first few sentences of its text end."""
        spans = sentence_spans(self.document.text[:_READ_FOR_SENTENCES])
        return [end for _, end in islice(spans, _SENTENCES_READ)]

    @cached_property
    def named(self) -> dict[str, list[Mention]]:
        """The candidates whose mentions are names, and not the words of a query."""
        if not self.query_hits:
            return self.candidates
        return {
            t: each for t, each in self.candidates.items() if BY_QUERY not in self.ties.get(t, ())
        }

    @cached_property
    def rivals(self) -> dict[str, int]:
        """The targets that share each of their mentions with another target.

        At each mention some claimant is named most often; this gives the least of those counts.
        """
        claims: dict[tuple[bool, int], list[int]] = {}
        for mentions in self.named.values():
            for mention in mentions:
                claims.setdefault((mention.in_title, mention.end), []).append(len(mentions))
        shared = {place: max(counts) for place, counts in claims.items() if len(counts) > 1}
        rivals = {
            target: min([shared.get((each.in_title, each.end), 0) for each in mentions], default=0)
            for target, mentions in (self.named.items() if shared else ())
        }
        return {target: count for target, count in rivals.items() if count}


class Pair:
    """A document and a target that it may be about."""

    def __init__(
        self, arrival: Arrival, target: str, mentions: Sequence[Mention], ties: Sequence[Tie] = ()
    ) -> None:
        self.arrival = arrival
        self.document = arrival.document
        self.target = target
        self.mentions = mentions
        self.ties = ties
        # Set when its label is taught, and None for silence.
        self.grade: Grade | None = None
        self.is_member = self.document.story == target or any(map(_IS_MEMBER, ties))
        self.is_named = self.is_member or not all(map(_IS_WEAK, mentions))

    def text_of(self, mention: Mention) -> str:
        """The title or text that a mention's positions refer to."""
        return self.document.title if mention.in_title else self.document.text
