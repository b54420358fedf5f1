"""Making judgments, taking them back, and following those of others."""

from typing import Annotated

from fastapi import Query
from msgspec import Struct

from citeworthy.model.errors import InputError
from citeworthy.model.judgments import JudgmentEvent
from citeworthy.model.records import GRADES, Grade
from citeworthy.model.results import Judged
from citeworthy.web.api.routing import FIELD, Routes, Text
from citeworthy.web.authentication import EditorName
from citeworthy.web.filters import MOST_ENTRIES, PAGE
from citeworthy.web.pool import Lent

router = Routes("Judging")

_MOST_CHANGES = 500


class ChangedPair(Struct):
    """A target and a document, with the judgment that stands for them now, if any."""

    target: str
    document: str
    standing: JudgmentEvent | None


class Changes(Struct):
    """The pairs that were judged or had a judgment taken back, up to the event `last`."""

    last: int
    pairs: list[ChangedPair]


@router.post("/judgments")
def judge(
    workspace: Lent,
    editor: EditorName,
    target: Text,
    document: Text,
    grade: Annotated[Grade, FIELD],
    seen: Annotated[int | None, FIELD] = None,
) -> JudgmentEvent:
    """Grade a document for a target. `seen` is the id of its judgment that you know of, or 0.

    If another stands, the answer is 409 with that one: send its id to overrule it. Without `seen`,
    you overrule your own judgments and those with no name.
    """
    if seen is None:
        known = standing(workspace, target, document)
        seen = known.id if known and known.editor in ("", editor) else 0
    return workspace.judge(target, document, grade, editor=editor, grace=True, seen=seen)


@router.delete("/judgments")
def undo(
    workspace: Lent,
    editor: EditorName,
    target: str | None = None,
    document: str | None = None,
    id: int | None = None,
) -> Grade | None:
    """Take back your judgment by its id, or your latest of a pair. It answers the grade now."""
    if id is None and target is None:
        raise InputError("give a judgment's id, or a target and a document")
    grade = workspace.undo(target, document, id=id, editor=editor)
    # The next page must not be ranked by what was trained with it.
    workspace.desk.refresh(search=False)
    return grade


@router.delete("/judgments/all")
def take_back(workspace: Lent, editor: EditorName, id: int) -> list[JudgmentEvent]:
    """Take back your judgment with your earlier ones of the same pair, and list them all."""
    judgments = workspace.judgments.withdraw_with_earlier(id, editor=editor)
    workspace.desk.refresh(search=False)
    return judgments


@router.get("/judgments")
def judged(
    workspace: Lent,
    target: str | None = None,
    grade: Annotated[tuple[Grade, ...], Query()] = GRADES,
    limit: Annotated[int, Query(ge=1, le=MOST_ENTRIES)] = PAGE,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[Judged]:
    """The judged documents, the last first."""
    return workspace.judged(target, grades=grade, limit=limit, offset=offset)


@router.get("/judgment")
def standing(workspace: Lent, target: str, document: str) -> JudgmentEvent | None:
    """The judgment that stands for a pair, if any."""
    return workspace.judgments.latest(workspace.target(target).id, document)


@router.get("/judgments/changes")
def changes(workspace: Lent, after: Annotated[int, Query(ge=0, lt=2**63)] = 0) -> Changes:
    """What has changed since the event with the id `after`, by the last 500 events at most."""
    judgments = workspace.judgments
    last = judgments.last_id()
    events = judgments.events(after=max(after, last - _MOST_CHANGES), limit=_MOST_CHANGES)
    pairs = dict.fromkeys((event.target, event.document) for event in events)
    return Changes(last, [ChangedPair(*pair, judgments.latest(*pair)) for pair in pairs])
