"""What the workspace's methods return."""

from datetime import datetime

from msgspec import Struct

from citeworthy.records import Document, Grade, Mention, Settings, Target
from citeworthy.text.passages import Passage


class Reason(Struct, frozen=True):
    """Why a score is what it is. `weight` is in log-odds, and negative if it counts against."""

    text: str
    weight: float


class Entry(Struct, frozen=True):
    """A candidate in the inbox, graded with every judgment made so far."""

    target: Target
    document: Document
    score: float
    grade: Grade
    score_at_arrival: float
    mentions: tuple[Mention, ...]
    passage: Passage
    reasons: tuple[Reason, ...]


class Imported(Struct):
    """What an import added or changed. `unchanged` counts the records that were there already."""

    targets: int = 0
    documents: int = 0
    judgments: int = 0
    unchanged: int = 0
    notes: list[str] = []


class Status(Struct, frozen=True):
    """A workspace in numbers. `clock` is the arrival of the latest document."""

    path: str
    format: int
    settings: Settings
    clock: datetime | None
    targets: int
    documents: int
    unjudged: int
    judged: dict[Grade, int]
    awaiting_documents: int
    outcomes_learned: int


class Judged(Struct, frozen=True):
    """A pair with the editor's latest grade, and when that was given."""

    target: Target
    document: Document
    grade: Grade
    time: datetime
