"""What `Workspace.publishing` returns."""

from datetime import datetime
from typing import Literal, TypeAlias

from msgspec import Struct

Which: TypeAlias = Literal["cited", "suggested"]
DateStyle: TypeAlias = Literal["iso", "dmy", "mdy"]
Outcome: TypeAlias = Literal["new", "known", "overruled"]


class Export(Struct, frozen=True):
    """A file of `count` documents. `filename` is plain ASCII."""

    content: bytes
    media_type: str
    filename: str
    count: int
    notes: tuple[str, ...] = ()


class Reference(Struct, frozen=True):
    """The `fields` of a document's reference as text, and which of them the editor `corrected`."""

    document: str
    site: str
    fields: dict[str, str]
    corrected: tuple[str, ...]


class Placed(Struct, frozen=True):
    """A link that cites a kept document for a target, and `why` it is taken to be that target.

    It is `known` if the pair was vital already, and `overruled` if the editor has since given it
    another grade.
    """

    publication: str
    url: str
    target: str
    document: str
    time: datetime
    why: str
    outcome: Outcome


class Unplaced(Struct, frozen=True):
    """A link that made no judgment. `detail` names the targets that it might have been for."""

    publication: str
    url: str
    cause: str
    detail: str = ""


class Learned(Struct):
    """What became of the links in some publications, and how many candidates they `passed_over`.

    `summary` counts the links by what became of them, and adds up to `links`. `editions` is the
    number of issues that were newly recorded as closed editions.
    """

    publications: int = 0
    links: int = 0
    passed_over: int = 0
    placed: list[Placed] = []
    unplaced: list[Unplaced] = []
    notes: list[str] = []
    summary: dict[str, int] = {}
    editions: int = 0

    @property
    def added(self) -> int:
        """The number of new judgments."""
        return sum(each.outcome == "new" for each in self.placed)


class Digest(Struct, frozen=True):
    """`count` documents as Markdown `text`. `more` did not fit, and wait for the next digest."""

    count: int
    more: int
    title: str
    text: str


class Schedule(Struct, frozen=True):
    """A regular digest. `to` leaves out a webhook's path, which is a secret."""

    number: int
    to: str
    every: str
    target: str | None
    which: Which
    due: datetime
    last_sent: datetime | None
    error: str
    target_name: str = ""
