"""Choosing the documents to publish: those that the editor cited, or those suggested to them."""

from datetime import datetime
from typing import TYPE_CHECKING, get_args

from citeworthy.formats.exports.citations import Item
from citeworthy.model.errors import InputError
from citeworthy.model.publishing import Which
from citeworthy.model.records import GRADES, Grade
from citeworthy.model.results import Entry

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

_REASONS = 3


def check_choice(which: Which, at_least: Grade, limit: int | None) -> None:
    """Raises InputError for a choice that means nothing."""
    if which not in get_args(Which):
        raise InputError(f"choose cited or suggested documents, not {which!r}")
    if at_least not in GRADES:
        raise InputError(f"the grade must be one of {', '.join(GRADES)}")
    if limit is not None and not 1 <= limit <= 10**9:
        raise InputError("the limit must be from 1 to a billion")


def cited(
    workspace: "Workspace",
    target: str | None,
    at_least: Grade,
    since: datetime | None,
    limit: int | None,
) -> list[Item]:
    """What the editor has judged to be worth citing, the last judged first."""
    grades = GRADES[GRADES.index(at_least) :]
    cite = workspace.publishing.references.cite
    warning = workspace.pages.verdicts.warning
    return [
        Item(
            each.target,
            cite(each.document, str(each.passage)),
            each.grade,
            each.time,
            warning=warning(each.document, each.target.id),
        )
        for each in workspace.judged(target, grades=grades, since=since, limit=limit)
    ]


def suggestion(workspace: "Workspace", entry: Entry) -> Item:
    """An entry of the inbox, with the reasons that speak for it."""
    reasons = tuple(reason.text for reason in entry.reasons if reason.weight > 0)[:_REASONS]
    citation = workspace.publishing.references.cite(entry.document, str(entry.passage))
    warning = workspace.pages.verdicts.warning(entry.document, entry.target.id)
    return Item(
        entry.target, citation, entry.grade, score=entry.score, reasons=reasons, warning=warning
    )
