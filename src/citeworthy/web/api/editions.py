"""The shortlist, the draft and the closed editions."""

from datetime import datetime, timedelta
from typing import Annotated, Literal

from fastapi import Body, Query, Response

from citeworthy.formats.exports.editions import EDITION_FORMATS
from citeworthy.model.editions import Edition, EditionSummary, Shortlist
from citeworthy.model.publishing import DateStyle
from citeworthy.web.api.routing import FIELD, Routes, Text
from citeworthy.web.authentication import EditorName
from citeworthy.web.filters import MOST_ENTRIES, Day, midnight
from citeworthy.web.pool import Lent

router = Routes("Editions")

Format = Annotated[str, Query(description=", ".join(EDITION_FORMATS))]
Number = Annotated[int | None, Query(ge=1, le=10**9, description="A closed edition's.")]
Optional = Annotated[str | None, FIELD]
Ids = Annotated[tuple[str, ...], FIELD]
SomeDay = Day | Literal[""] | None


def period(since: SomeDay, until: SomeDay) -> tuple[datetime | None, datetime | None]:
    """From the start of the first day to the end of the last."""
    return midnight(since) if since else None, midnight(until + timedelta(1)) if until else None


@router.get("/shortlist")
def shortlist(
    workspace: Lent,
    target: str = "",
    limit: Annotated[int, Query(ge=1, le=MOST_ENTRIES)] = 10,
    since: SomeDay = None,
    until: SomeDay = None,
    everything: bool | None = None,
) -> Shortlist:
    """The best threads, stories and articles of the draft's period, or of the days given."""
    start, end = period(since, until)
    return workspace.editions.shortlist(
        target or None, limit=limit, since=start, until=end, everything=everything, wait=False
    )


@router.get("/edition")
def edition(workspace: Lent, number: Number = None) -> Edition:
    """The draft, or a closed edition."""
    return workspace.editions.draft() if number is None else workspace.editions.get(number)


@router.patch("/edition")
def configure_edition(
    workspace: Lent,
    title: Optional = None,
    intro: Optional = None,
    since: Annotated[SomeDay, FIELD] = None,
    until: Annotated[SomeDay, FIELD] = None,
    everything: Annotated[bool | None, FIELD] = None,
    seen: Optional = None,
) -> Edition:
    """Set the draft's title, introduction or period. An empty day restores the usual one.

    `seen` is the introduction that you replace. If it is another by now, the answer is 409.
    """
    start, end = period(since, until)
    return workspace.editions.configure(
        title=title,
        intro=intro,
        since=start,
        until=end,
        everything=everything,
        usual_period="" in (since, until),
        seen=seen,
    )


@router.delete("/edition")
def discard_edition(workspace: Lent) -> None:
    """Throw the draft away."""
    workspace.editions.discard()


@router.post("/edition/items")
def keep_items(
    workspace: Lent,
    documents: Ids = (),
    top: Annotated[int, Body(embed=True, ge=0, le=MOST_ENTRIES)] = 0,
    section: Text = "",
) -> Edition:
    """Keep the items that these documents lead, and the shortlist's `top` few."""
    return workspace.editions.keep(*documents, top=top, section=section)


@router.patch("/edition/item")
def edit_item(
    workspace: Lent,
    editor: EditorName,
    document: Text,
    note: Optional = None,
    headline: Optional = None,
    section: Optional = None,
    quoted: Annotated[bool | None, FIELD] = None,
    lead: Optional = None,
    add: Ids = (),
    remove: Ids = (),
    seen: Optional = None,
) -> Edition:
    """Change the item that has a document.

    `seen` is the note that you replace. If it is another by now, the answer is 409.
    """
    return workspace.editions.edit(
        document,
        note=note,
        headline=headline,
        section=section,
        quoted=quoted,
        lead=lead,
        add=add,
        remove=remove,
        editor=editor,
        seen=seen,
    )


@router.post("/edition/move")
def move_item(workspace: Lent, document: Text, position: Annotated[int, FIELD]) -> Edition:
    """Put an item at a place, counted from 1."""
    return workspace.editions.move(document, position)


@router.post("/edition/merge")
def merge_items(workspace: Lent, document: Text, other: Text) -> Edition:
    """Make two kept items one, under the first's headline."""
    return workspace.editions.merge(document, other)


@router.post("/edition/dropped")
def drop_item(workspace: Lent, document: Text) -> Edition:
    """Take an item off the draft and the shortlist."""
    return workspace.editions.drop(document)


@router.delete("/edition/dropped")
def restore_item(workspace: Lent, document: str) -> Edition:
    """Put a dropped item back on the shortlist."""
    return workspace.editions.restore(document)


@router.get("/edition/export")
def export_edition(
    workspace: Lent, format: Format = "markdown", number: Number = None, dates: DateStyle = "dmy"
) -> Response:
    """The draft or a closed edition, as a file."""
    file = workspace.editions.export(format, number=number, dates=dates)
    disposition = {"Content-Disposition": f'attachment; filename="{file.filename}"'}
    return Response(file.content, headers=disposition, media_type=file.media_type)


@router.get("/edition/template")
def edition_template(workspace: Lent, format: Format) -> str:
    """The Jinja template that a format is written with."""
    return workspace.editions.exports.template(format)


@router.put("/edition/template")
def replace_edition_template(workspace: Lent, format: Text, source: Optional = None) -> None:
    """Replace a format's template. With no `source`, use the built-in one again."""
    workspace.editions.exports.set_template(format, source)


@router.get("/editions")
def editions(workspace: Lent) -> list[EditionSummary]:
    """The closed editions, the latest first."""
    return workspace.editions.closed()


@router.post("/editions")
def close_edition(workspace: Lent, editor: EditorName) -> Edition:
    """Close the draft, recording what it cites and passes over."""
    return workspace.editions.close(editor=editor)


@router.delete("/editions")
def reopen_edition(workspace: Lent, editor: EditorName, number: Number = None) -> Edition:
    """Undo the closing of an edition, by default the last closed. It is the draft again."""
    return workspace.editions.reopen(number, editor=editor)
