"""The candidate record that history and the features share."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from citeworthy.records import Document, Mention, Tie
from citeworthy.text.words import Hashes, Wording, hash_word, hash_words, words

_NEARBY = 60
_MENTIONS_READ = 20
_SPREAD = 0x9E3779B1


class Arrival:
    """A document as the stream delivered it: the `number`th, at `time` by the stream's clock."""

    def __init__(self, number: int, time: float, document: Document) -> None:
        self.number = number
        self.time = time
        self.document = document
        self.candidates: Mapping[str, Sequence[Mention]] = {}
        self.ties: dict[str, list[Tie]] = {}
        self.own_features: dict[str, float] = {}

    def tie(self, target: str, tie: Tie) -> None:
        """Make the document a candidate for a target, or give one more ground for that."""
        self.ties.setdefault(target, []).append(tie)

    @cached_property
    def wording(self) -> Wording:
        """Its words. Most documents match nothing and are never taken apart."""
        return Wording(self.document.title, self.document.text)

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
        self.is_member = self.document.story == target or any(tie.member for tie in ties)
        self.is_named = self.is_member or any(not mention.weak for mention in mentions)

    def text_of(self, mention: Mention) -> str:
        """The title or text that a mention's positions refer to."""
        return self.document.title if mention.in_title else self.document.text

    @cached_property
    def nearby_hashes(self) -> Hashes:
        """The words around the mentions."""
        spans = (
            self.text_of(mention)[max(0, mention.start - _NEARBY) : mention.end + _NEARBY]
            for mention in self.mentions[:_MENTIONS_READ]
        )
        return hash_words(words(" ".join(spans)))

    def for_target(self, hashes: Hashes, salt: str = "") -> Hashes:
        """Other numbers for the same words, so that each target gets its own weights."""
        return (hashes >> 7) + (hash_word(salt + self.target) >> 4) * _SPREAD
