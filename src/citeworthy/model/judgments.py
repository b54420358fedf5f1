"""Judgments as a workspace records them."""

from datetime import datetime

from msgspec import Struct

from citeworthy.model.records import Grade


class JudgmentEvent(Struct, frozen=True):
    """A judgment, or the withdrawal of one, which has no `grade` and names what it `withdraws`.

    `editor` is empty where nobody is named, as in an import. The judgments of one `batch` can be
    withdrawn together.
    """

    id: int
    target: str
    document: str
    grade: Grade | None
    editor: str
    time: datetime
    batch: str | None = None
    withdraws: int | None = None
