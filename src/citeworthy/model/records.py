"""The immutable records that pass between the stages. docs/formats.md describes their fields."""

from datetime import UTC, date, datetime
from typing import Annotated, Literal, TypeAlias, get_args

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

Grade: TypeAlias = Literal["garbage", "neutral", "useful", "vital"]
GRADES: tuple[Grade, ...] = get_args(Grade)
Kind: TypeAlias = Literal["entity", "topic", "story"]

HOUR = 3600.0
DAY = 24 * HOUR

_LONGEST_UNTITLED_POST = 600

Id: TypeAlias = Annotated[str, Meta(min_length=1, max_length=4_000)]
ShortText: TypeAlias = Annotated[str, Meta(min_length=1, max_length=1_000)]
Text: TypeAlias = Annotated[str, Meta(max_length=2_000_000)]
Count: TypeAlias = Annotated[int, Meta(ge=0, le=10**15)]


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    """What all records share: they never change, and their times are in UTC."""

    def __post_init__(self) -> None:
        # Otherwise a time with no zone would mean whatever this machine is set to.
        for field in ("time", "edited", "joined"):
            time = getattr(self, field, None)
            if time is not None and time.tzinfo is not UTC:
                instant = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
                force_setattr(self, field, instant)


class Account(Record, frozen=True):
    """An author's profile as it was seen with a post. What the source does not tell is None."""

    name: str = ""
    handle: str = ""
    bio: Text = ""
    joined: datetime | None = None
    followers: Count | None = None
    following: Count | None = None
    posts: Count | None = None
    likes: Count | None = None
    verified: bool | None = None
    members_only: bool = False


class Document(Record, frozen=True):
    """An article or a post. `time` is the date that it claims, which may not be its arrival.

    If it claims none, it is `undated` and `time` is when it was first seen. `local_date` is the
    publisher's calendar day where that is not the UTC day of `time`, and `publication` the name
    of the paper or site. Several authors are separated by semicolons.
    """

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
    quote_of: str = ""
    repost_of: str = ""
    mentioned: tuple[str, ...] = ()
    account: Account | None = None
    likes: Count | None = None
    reposts: Count | None = None
    replies: Count | None = None
    undated: bool = False
    edited: datetime | None = None
    deleted: bool = False
    no_learning: bool = False
    publication: str = ""
    local_date: date | None = None

    def __post_init__(self) -> None:
        # Most are in UTC already, and a scan makes millions.
        if self.edited or not self.time or self.time.tzinfo is not UTC:
            claimed = self.time
            Record.__post_init__(self)
            if claimed and claimed.date() != self.time.date() and not self.undated:
                force_setattr(self, "local_date", self.local_date or claimed.date())


class Article(Record, frozen=True):
    """One of the articles that make up a story."""

    url: str = ""
    title: Text = ""
    text: Text = ""
    author: str = ""


class Relations(Record, frozen=True):
    """The names of the entities whose pages link to an entity's, that it links to, or both."""

    incoming: tuple[ShortText, ...] = ()
    outgoing: tuple[ShortText, ...] = ()
    mutual: tuple[ShortText, ...] = ()


class Target(Record, frozen=True):
    """An entity, topic or story that the editor watches. It does not exist before `time`.

    `variants` are weak names, and `banned` ones are never guessed. `reference` is the text of its
    page. A `formed` story was gathered from the stream, and its name is only a headline. A topic's
    `articles` are examples, and its `banned` words never become related terms. A `query`
    gives a topic's candidates, or narrows an entity's.
    """

    id: Id
    kind: Kind
    name: ShortText
    aliases: tuple[ShortText, ...] = ()
    description: Text = ""
    url: str = ""
    time: datetime | None = None
    articles: tuple[Article, ...] = ()
    variants: tuple[ShortText, ...] = ()
    banned: tuple[ShortText, ...] = ()
    relations: Relations = Relations()
    reference: Text = ""
    formed: bool = False
    query: str = ""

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


class Like(Record, frozen=True):
    """An account liked a document, at `time` or else before the start."""

    account: Id
    document: Id
    time: datetime | None = None


class Deletion(Record, frozen=True):
    """Its author took back a document, or else all that one `author` wrote."""

    document: str = ""
    author: str = ""
    time: datetime | None = None


Event: TypeAlias = Document | Follow | Like | Deletion
"""What a stream can carry."""


class Tie(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """How a document became a candidate other than by a name. `detail` is a tag, address or id.

    `strength` runs from 0 to 1. A `member` counts as one of a story's own posts.
    """

    how: Literal[
        "article", "link", "reply", "quote", "thread", "similar", "tag", "author", "topic", "query"
    ]
    strength: float = 1.0
    detail: str = ""
    member: bool = False


class Mention(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Where `name` stands in a document's original title or text, counted in characters.

    A `weak` name is only a guess, and `guess` says of which kind.
    """

    name: str
    in_title: bool
    start: int
    end: int
    weak: bool = False
    guess: str = ""


class Assessment(Record, frozen=True):
    """The engine's answer for a pair. `score` is the probability of a hit."""

    target: str
    document: str
    score: float
    grade: Grade


class Settings(Record, frozen=True, omit_defaults=False):
    """What counts as a hit, what silence means, and which posts a story takes.

    With no `story_hours` a story is open while it is active; with no `story_languages`, to all.
    A profile from Wikipedia takes the entity's names in the `reading_languages` too.
    """

    positive: Literal["useful", "vital"] = "useful"
    unjudged: Literal["ignore", "negative"] = "ignore"
    settle_days: Annotated[float, Meta(ge=0, le=36_500)] = 7.0
    form_stories: bool = True
    story_hours: Annotated[float, Meta(gt=0, le=876_000)] | None = None
    story_languages: tuple[str, ...] = ()
    reading_languages: Annotated[tuple[str, ...], Meta(max_length=40)] = ()

    @property
    def for_learning(self) -> tuple[str, str, float]:
        """The settings that decide which outcomes there are."""
        return (self.positive, self.unjudged, self.settle_days)

    def is_hit(self, grade: Grade | None) -> bool:
        """Whether a grade reaches `positive`. None, the grade of silence, never does."""
        return grade is not None and GRADES.index(grade) >= GRADES.index(self.positive)


def author_of(document: Document) -> str:
    """The author as a reader knows them. A post's `author` is a stable id."""
    account = document.account or Account()
    return account.handle or account.name or document.author


def is_post(document: Document) -> bool:
    """Whether a document is a post and not an article: it is social, or short and untitled."""
    is_answer = document.reply_to or document.quote_of or document.repost_of
    if is_answer or document.account or document.thread or document.story:
        return True
    return not document.title.strip() and len(document.text.strip()) <= _LONGEST_UNTITLED_POST
