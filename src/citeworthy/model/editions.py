"""Shortlists and editions, as `Workspace.editions` returns them."""

from datetime import datetime
from typing import Literal, TypeAlias

from msgspec import Struct

from citeworthy.model.errors import CiteworthyError
from citeworthy.model.records import Document, Target
from citeworthy.model.results import Reason

Role: TypeAlias = Literal["cited", "coverage", "dropped", "passed"]
"""What an edition did with a document."""


class ShortlistItem(Struct, frozen=True):
    """A thread, a story or a set of copies. `summary` is in the words of its `lead`.

    `posts` are the others worth citing, `coverage` further articles, and `size` counts all its
    documents. `score` only orders the list. One that is `held_over` has nothing new. A
    `warning` says that the lead is from a barred source.
    """

    headline: str
    lead: Document
    summary: str
    posts: tuple[Document, ...]
    coverage: tuple[Document, ...]
    targets: tuple[Target, ...]
    size: int
    score: float
    reasons: tuple[Reason, ...]
    held_over: bool = False
    kept: bool = False
    warning: str = ""


class Shortlist(Struct, frozen=True):
    """The best items of a period, of `total`. With `everything`, targets played no part."""

    since: datetime
    until: datetime
    everything: bool
    total: int
    items: list[ShortlistItem]


class EditionItem(Struct, frozen=True):
    """An item that the editor kept. `note` is in their words, and `summary` in the lead's.

    `note_by` names the editors who have written in the note.
    """

    headline: str
    lead: Document
    summary: str
    note: str
    section: str
    posts: tuple[Document, ...]
    coverage: tuple[Document, ...]
    quoted: bool = True
    warning: str = ""
    note_by: tuple[str, ...] = ()


class Edition(Struct, frozen=True):
    """An issue of the editor's publication. The draft has no `number`, and is not `closed`.

    `since` and `until` are set where the editor chose the period.
    """

    number: int | None
    title: str
    intro: str
    deadline: datetime
    closed: datetime | None
    items: list[EditionItem]
    dropped: list[Document]
    passed_over: int
    since: datetime | None = None
    until: datetime | None = None


class EditionSummary(Struct, frozen=True):
    """A closed edition, with the numbers of documents that it cited and left out."""

    number: int
    title: str
    deadline: datetime
    cited: int
    passed_over: int


class PastIssue(Struct, frozen=True):
    """An issue that was made elsewhere, with the ids of the documents that it cites.

    It had all that came before `deadline` to choose from, and came out at `published`.
    """

    deadline: datetime
    cited: tuple[str, ...] = ()
    title: str = ""
    published: datetime | None = None


class PeriodDocument(Struct, gc=False):
    """What a shortlist's ranking knows of a stored document. Times are in seconds.

    `parent` is what it answers, quotes or reposts, and `original` the number of the first with
    its text. `score` is its best at arrival for one of the editor's own `targets`.
    """

    number: int
    id: str
    time: float
    author: str
    title: str
    length: int
    is_post: bool
    is_repost: bool
    address: str
    links: tuple[str, ...]
    outlet: str
    story: str
    thread: str
    parent: str
    original: int
    likes: int
    replies: int
    score: float | None = None
    targets: tuple[str, ...] = ()
    in_formed_story: bool = False
    is_skipped: bool = False


class EditConflictError(CiteworthyError):
    """A note or an introduction is no longer the one that the editor saw. It is now `text`."""

    def __init__(self, text: str) -> None:
        super().__init__("that text has been changed meanwhile")
        self.text = text
