"""Judgments as a workspace records them."""

from datetime import datetime

from msgspec import Struct

from citeworthy.model.errors import CiteworthyError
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


class ConflictError(CiteworthyError):
    """A pair has a judgment that the editor had not seen: the one that is `standing`."""

    def __init__(self, standing: JudgmentEvent) -> None:
        by = f" by {standing.editor}" if standing.editor else ""
        super().__init__(f"that document has been judged {standing.grade}{by} meanwhile")
        self.standing = standing
