"""The inbox, stories, mutes and figures."""

from typing import Annotated, Literal

from fastapi import Query
from msgspec import Struct

from citeworthy.model.records import Document, Settings
from citeworthy.model.results import (
    Dismissal,
    Entry,
    Mute,
    MuteKind,
    Reliance,
    Status,
    Uptake,
)
from citeworthy.web.api.routing import FIELD, Routes, Text
from citeworthy.web.filters import Day, Filters, midnight
from citeworthy.web.pool import Lent

router = Routes("Reading")


class Quality(Struct):
    """What became of the suggestions, and what the ranker relies on."""

    uptake: list[Uptake]
    reliance: list[Reliance]


@router.get("/inbox")
def inbox(workspace: Lent, filters: Annotated[Filters, Query()]) -> list[Entry]:
    """The recent unjudged candidates, best first."""
    return filters.entries(workspace)


@router.get("/hidden")
def hidden(workspace: Lent, filters: Annotated[Filters, Query()]) -> int:
    """How many candidates the same call to /inbox hides as being about something else."""
    return filters.entries(workspace).hidden


@router.get("/counts")
def counts(workspace: Lent, by: Literal["target", "source", "lang"] = "target") -> dict[str, int]:
    """How many candidates wait in the inbox."""
    return workspace.desk.counts(by)


@router.get("/recent")
def recent(workspace: Lent) -> dict[str, int]:
    """How many documents the inbox has, its backlog aside: for each target, and under "" in all."""
    return workspace.desk.recent_counts()


@router.post("/dismissals")
def dismiss(
    workspace: Lent, target: Text = "", before: Annotated[Day | None, FIELD] = None
) -> Dismissal:
    """Take the backlog, or all from before a day, out of the inbox. It teaches nothing."""
    return workspace.desk.dismiss(target or None, before=midnight(before) if before else None)


@router.delete("/dismissals")
def undo_dismissal(workspace: Lent, step: int | None = None) -> Dismissal:
    """Bring back what a step dismissed, by default the last."""
    return workspace.desk.undo_dismissal(step)


@router.get("/document")
def document(workspace: Lent, id: str) -> Document:
    """One document, with its whole text."""
    return workspace.document(id)


@router.get("/mutes")
def mutes(workspace: Lent) -> list[Mute]:
    """What is kept out of the inbox."""
    return workspace.desk.mutes()


@router.post("/mutes")
def mute(workspace: Lent, kind: Annotated[MuteKind, FIELD], name: Text) -> Mute:
    """Keep a site, source or author out of the inbox."""
    return workspace.desk.mute(kind, name)


@router.delete("/mutes")
def unmute(workspace: Lent, kind: MuteKind, name: str) -> None:
    """Let it in again."""
    workspace.desk.unmute(kind, name)


@router.get("/quality")
def quality(workspace: Lent) -> Quality:
    """The figures of the Quality page."""
    return Quality(workspace.desk.uptake(), workspace.desk.reliance())


@router.get("/status")
def status(workspace: Lent) -> Status:
    """The workspace in numbers."""
    return workspace.status()


@router.patch("/settings")
def configure(
    workspace: Lent,
    positive: Annotated[Literal["useful", "vital"] | None, FIELD] = None,
    unjudged: Annotated[Literal["ignore", "negative"] | None, FIELD] = None,
    settle_days: Annotated[float | None, FIELD] = None,
    reading_languages: Annotated[list[str] | None, FIELD] = None,
) -> Settings:
    """Change what counts as a hit and a miss, after which the ranker learns again, or languages."""
    return workspace.configure(
        positive=positive,
        unjudged=unjudged,
        settle_days=settle_days,
        reading_languages=reading_languages,
    )
