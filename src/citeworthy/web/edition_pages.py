"""The pages for preparing an edition."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from citeworthy.formats.exports.editions import EDITION_FORMATS, edition_format
from citeworthy.web.filters import MOST_ENTRIES
from citeworthy.web.pool import Lent
from citeworthy.web.rendering import render

router = APIRouter(include_in_schema=False)

_ITEMS = 15


@router.get("/edition")
def edition(
    request: Request, workspace: Lent, limit: Annotated[int, Query(ge=1, le=MOST_ENTRIES)] = _ITEMS
) -> Response:
    """The shortlist beside the draft."""
    shortlist = workspace.editions.shortlist(limit=limit, wait=False)
    return render(
        request,
        workspace,
        "edition",
        shortlist=shortlist,
        draft=workspace.editions.draft(),
        closed=workspace.editions.closed()[:1],
        formats=EDITION_FORMATS,
        publication=workspace.publishing.references.publication,
        more=min(limit + _ITEMS, MOST_ENTRIES) if limit < min(shortlist.total, MOST_ENTRIES) else 0,
    )


@router.get("/editions")
def editions(request: Request, workspace: Lent, format: str = "markdown") -> Response:
    """The closed editions, and the templates."""
    return render(
        request,
        workspace,
        "editions",
        closed=workspace.editions.closed(),
        formats=EDITION_FORMATS,
        format=edition_format(format),
        source=workspace.editions.exports.template(format),
    )
