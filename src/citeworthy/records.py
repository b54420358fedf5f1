"""The immutable records that pass between the stages. docs/formats.md describes their fields."""

from datetime import UTC, datetime
from typing import Annotated, Literal, TypeAlias, get_args

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

Grade: TypeAlias = Literal["garbage", "neutral", "useful", "vital"]
GRADES: tuple[Grade, ...] = get_args(Grade)
Kind: TypeAlias = Literal["entity", "story"]

HOUR = 3600.0
DAY = 24 * HOUR

Id: TypeAlias = Annotated[str, Meta(min_length=1, max_length=4_000)]
Label: TypeAlias = Annotated[str, Meta(min_length=1, max_length=1_000)]
Text: TypeAlias = Annotated[str, Meta(max_length=2_000_000)]


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    """What all records share: they never change, and their times are in UTC."""

    def __post_init__(self) -> None:
        # Otherwise a time with no zone would mean whatever this machine is set to.
        time = getattr(self, "time", None)
        if time is not None and time.tzinfo is not UTC:
            instant = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
            force_setattr(self, "time", instant)


class Document(Record, frozen=True):
    """An article or a post. `time` is the date that it claims, which may not be its arrival."""

    id: Id
    time: datetime
    text: Text
    title: Text = ""
    url: str = ""
    author: str = ""
    source: str = ""
    lang: str = ""
    links: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    reply_to: str = ""
    thread: str = ""
    story: str = ""


class Article(Record, frozen=True):
    """One of the articles that make up a story."""

    url: str = ""
    title: Text = ""
    text: Text = ""
    author: str = ""


class Target(Record, frozen=True):
    """An entity or a story that the editor watches. It does not exist before `time`."""

    id: Id
    kind: Kind
    name: Label
    aliases: tuple[Label, ...] = ()
    description: Text = ""
    url: str = ""
    time: datetime | None = None
    articles: tuple[Article, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """The name, then the aliases."""
        return (self.name, *self.aliases)


class Judgment(Record, frozen=True):
    """The editor's grade for a pair. It is unknown before `time`; without one, known at once."""

    target: Id
    document: Id
    grade: Grade
    time: datetime | None = None


class Follow(Record, frozen=True):
    """One account follows another, from `time` or else from the start."""

    follower: Id
    followee: Id
    time: datetime | None = None


class Mention(Record, frozen=True, array_like=True):
    """Where `name` stands in a document's original title or text, counted in characters."""

    name: str
    in_title: bool
    start: int
    end: int
    weak: bool = False


class Assessment(Record, frozen=True):
    """The engine's answer for a pair. `score` is the probability of a hit."""

    target: str
    document: str
    score: float
    grade: Grade


class Settings(Record, frozen=True, omit_defaults=False):
    """What counts as a hit, and what it means when a candidate is never judged."""

    positive: Literal["useful", "vital"] = "useful"
    unjudged: Literal["ignore", "negative"] = "ignore"
    settle_days: Annotated[float, Meta(ge=0, le=36_500)] = 7.0

    def is_hit(self, grade: Grade | None) -> bool:
        """Whether a grade reaches `positive`. None, the grade of silence, never does."""
        return grade is not None and GRADES.index(grade) >= GRADES.index(self.positive)
