"""The candidate record that history and the features share."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from citeworthy.records import Document, Grade, Mention, Tie
from citeworthy.text.wording import Wording, wordings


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
        return wordings([(self.document.title, self.document.text)])[0]

    @cached_property
    def claims(self) -> dict[tuple[bool, int], list[int]]:
        """For each place with a name, how often each target that claims it is mentioned in all."""
        claims: dict[tuple[bool, int], list[int]] = {}
        for mentions in self.candidates.values():
            for mention in mentions:
                claims.setdefault((mention.in_title, mention.end), []).append(len(mentions))
        return claims


def take_apart(arrivals: Sequence[Arrival]) -> None:
    """Give many arrivals their wording at once, which is several times quicker."""
    found = wordings((each.document.title, each.document.text) for each in arrivals)
    for arrival, wording in zip(arrivals, found, strict=True):
        arrival.wording = wording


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
