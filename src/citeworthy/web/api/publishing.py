"""Exports, digests, and learning from what was published."""

from typing import Annotated, Literal

from fastapi import Body, Query, Response

from citeworthy.formats.exports import FORMATS
from citeworthy.model.publishing import DateStyle, Digest, Learned, Reference, Schedule, Which
from citeworthy.web.api.routing import FIELD, Routes, Text, Upload
from citeworthy.web.filters import Day, midnight
from citeworthy.web.pool import ONLINE, Lent

router = Routes("Publishing")

Number = Annotated[int, Query(ge=0, le=10**9)]


@router.get("/export")
def export(
    workspace: Lent,
    format: Annotated[str, Query(description=", ".join(FORMATS))] = "markdown",
    target: str = "",
    which: Which = "cited",
    since: Day | Literal[""] = "",
    dates: DateStyle | None = None,
) -> Response:
    """The cited or the suggested documents, as a file. `Citeworthy-Documents` counts them."""
    start = midnight(since) if since else None
    file = workspace.publishing.export(
        format, target=target or None, which=which, since=start, wait=False, dates=dates
    )
    headers = {
        "Content-Disposition": f'attachment; filename="{file.filename}"',
        "Citeworthy-Documents": str(file.count),
    }
    return Response(file.content, headers=headers, media_type=file.media_type)


@router.get("/reference")
def reference(
    workspace: Lent,
    document: str,
    format: Literal["wikitext", "markdown", "html"] = "wikitext",
    target: str = "",
    dates: DateStyle | None = None,
) -> str:
    """One document's reference, to paste into a target's page."""
    references = workspace.publishing.references
    return references.write(document, format, target=target or None, dates=dates)


@router.get("/reference/fields")
def reference_fields(workspace: Lent, document: str) -> Reference:
    """The fields of a document's reference."""
    return workspace.publishing.references.get(document)


@router.put("/reference")
def correct_reference(workspace: Lent, fields: Annotated[dict[str, str], Body()]) -> Reference:
    """Correct a reference. The body has `document`, and any fields of `GET /reference/fields`."""
    return workspace.publishing.references.correct(fields.pop("document", ""), **fields)


@router.delete("/reference")
def reset_reference(workspace: Lent, document: str) -> Reference:
    """Take back the corrections of a reference."""
    return workspace.publishing.references.reset(document)


@router.get("/site-names")
def site_names(workspace: Lent) -> dict[str, str]:
    """The names that you have given to sites."""
    return workspace.publishing.references.site_names()


@router.put("/site-names")
def name_site(workspace: Lent, site: Text, name: Text) -> dict[str, str]:
    """Name the publication at a host, for all its references. An empty name takes that back."""
    return workspace.publishing.references.name_site(site, name)


@router.put("/wayback", dependencies=ONLINE)
def use_wayback(workspace: Lent, on: Annotated[bool, FIELD]) -> bool:
    """Turn look-ups of archived copies on or off."""
    return workspace.publishing.references.use_wayback(on)


@router.post("/learn")
def learn(workspace: Lent, content: Upload, name: str, target: str = "") -> Learned:
    """Learn from the links in something published, sent as the body. `name` is its file name."""
    return workspace.publishing.learn_content(name, content, target=target or None)


@router.get("/digests")
def digests(workspace: Lent) -> list[Schedule]:
    """The regular digests."""
    return workspace.publishing.digests.schedules()


@router.post("/digests", dependencies=ONLINE)
def add_digest(
    workspace: Lent,
    to: Text,
    every: Text = "daily",
    at: Text = "",
    target: Text = "",
    which: Annotated[Which, FIELD] = "suggested",
) -> Schedule:
    """Send what is new to a mail address or a webhook: hourly, daily or weekly, `at` a time."""
    return workspace.publishing.digests.add(
        to.strip(), every=every, at=at or None, target=target or None, which=which
    )


@router.post("/digest/send", dependencies=ONLINE)
def send_digest(
    workspace: Lent, number: Annotated[int, Body(embed=True, ge=0, le=10**9)]
) -> Digest:
    """Send a regular digest now."""
    return workspace.publishing.digests.send_now(number)


@router.delete("/digest")
def remove_digest(workspace: Lent, number: Number) -> None:
    """Stop a regular digest."""
    workspace.publishing.digests.remove(number)
