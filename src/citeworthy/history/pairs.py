"""The candidate record that history and the features share."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from citeworthy.records import Document, Grade, Mention, Tie
from citeworthy.text.bags import Bag
from citeworthy.text.words import Wording

_HEADLINE_WEIGHT = 3
_LEAD = 50


class Arrival:
    """A document as the stream delivered it: the `number`th, at `time` by the stream's clock."""

    def __init__(self, number: int, time: float, document: Document) -> None:
        self.number = number
        self.time = time
        self.document = document
        self.candidates: Mapping[str, Sequence[Mention]] = {}
        self.ties: dict[str, list[Tie]] = {}
        self.own_features: dict[int, float] = {}

    def tie(self, target: str, tie: Tie) -> None:
        """Make the document a candidate for a target, or give one more ground for that."""
        self.ties.setdefault(target, []).append(tie)

    @cached_property
    def wording(self) -> Wording:
        """Its words."""
        return Wording(self.document.title, self.document.text)

    @cached_property
    def bag(self) -> Bag:
        """Its terms. Those of the headline count several times."""
        return Bag.counting(self.wording.title_words * _HEADLINE_WEIGHT + self.wording.body_words)

    @cached_property
    def headline_bag(self) -> Bag:
        """The headline's terms."""
        return Bag.counting(self.wording.title_words)

    @cached_property
    def lead_bag(self) -> Bag:
        """The terms of the headline and of the text's opening."""
        return Bag.counting(self.wording.title_words + self.wording.body_words[:_LEAD])

    @cached_property
    def claims(self) -> dict[tuple[bool, int], list[int]]:
        """For each place with a name, how often each target that claims it is mentioned in all."""
        claims: dict[tuple[bool, int], list[int]] = {}
        for mentions in self.candidates.values():
            for mention in mentions:
                claims.setdefault((mention.in_title, mention.end), []).append(len(mentions))
        return claims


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
        # Set when its outcome is taught, and None for silence.
        self.grade: Grade | None = None
        self.is_member = self.document.story == target or any(tie.member for tie in ties)
        self.is_named = self.is_member or any(not mention.weak for mention in mentions)

    def text_of(self, mention: Mention) -> str:
        """The title or text that a mention's positions refer to."""
        return self.document.title if mention.in_title else self.document.text
