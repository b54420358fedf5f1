"""The editor's pages, their updates, and verdicts on sites."""

import re
from typing import Annotated

from fastapi import Query, Response

from citeworthy.formats.wiki.titles import is_address
from citeworthy.model.errors import InputError
from citeworthy.model.pages import (
    PageStatus,
    PageUpdates,
    Patch,
    Refreshed,
    Site,
    SourceList,
    Verdict,
)
from citeworthy.model.records import Document, Kind
from citeworthy.web.api.routing import FIELD, Routes, Text, Upload
from citeworthy.web.pool import ONLINE, Lent

router = Routes("Pages")

Texts = Annotated[tuple[str, ...], FIELD]
Accepted = Annotated[list[str], Query(description='The ids of updates, or "all".')]
Limit = Annotated[int, Query(ge=1, le=500, description="How many of the inbox's entries to read.")]


@router.get("/page")
def page(workspace: Lent, id: str) -> PageStatus:
    """Where a target's page is read from, its versions, and why it last failed."""
    return workspace.pages.status(id)


@router.post("/page", dependencies=ONLINE)
def set_page(workspace: Lent, id: Text, address: Text, contact: Text = "") -> PageStatus:
    """Give a target the page at an address, which may be on any MediaWiki."""
    workspace.profiles.configure(contact=contact or None)
    return workspace.pages.set(id, _address(address))


@router.post("/page/upload")
def upload_page(workspace: Lent, content: Upload, id: str, name: str) -> PageStatus:
    """Give a target the page that is sent as the body. `name` is its file name."""
    return workspace.pages.set_content(id, name, content)


@router.post("/page/refresh", dependencies=ONLINE)
def refresh_page(workspace: Lent, id: Text) -> Refreshed:
    """Read a page again now."""
    return workspace.pages.refresh(id)


@router.delete("/page")
def remove_page(workspace: Lent, id: str) -> None:
    """Stop comparing a target's candidates with its page."""
    workspace.pages.remove(id)


@router.get("/page/updates")
def updates(workspace: Lent, id: str, limit: Limit = 20) -> PageUpdates:
    """A page's outline, with the pending updates under their sections."""
    return workspace.pages.updates(id, limit=limit, wait=False)


@router.get("/page/patch")
def patch(workspace: Lent, id: str, accept: Accepted, limit: Limit = 20) -> Patch:
    """The page with some updates in it. The page itself is never written to."""
    return workspace.pages.patch(id, accept, limit=limit, wait=False)


@router.get("/page/download")
def download_patch(
    workspace: Lent, id: str, accept: Accepted, limit: Limit = 20, whole: bool = False
) -> Response:
    """The same as a file: a unified diff, or the `whole` new page."""
    made = workspace.pages.patch(id, accept, limit=limit, wait=False)
    name = re.sub(r"[^A-Za-z0-9.]+", "-", made.filename)[-80:] + ("" if whole else ".patch")
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(made.text if whole else made.diff, headers=headers, media_type="text/plain")


@router.post("/site", dependencies=ONLINE)
def add_site(
    workspace: Lent,
    address: Text,
    titles: Texts = (),
    skip: Texts = (),
    kind: Annotated[Kind, FIELD] = "entity",
    preview: Annotated[bool, FIELD] = False,
    contact: Text = "",
) -> Site:
    """Watch each page of a sitemap, of a wiki's category, or of some `titles` on a wiki."""
    workspace.profiles.configure(contact=contact or None)
    chosen = _address(address)
    return workspace.pages.add_site(chosen, titles=titles, skip=skip, kind=kind, preview=preview)


@router.post("/site/upload", dependencies=ONLINE)
def upload_site(
    workspace: Lent,
    content: Upload,
    name: str,
    skip: Annotated[tuple[str, ...], Query()] = (),
    kind: Kind = "entity",
    preview: bool = False,
) -> Site:
    """Watch each page of the zip or tar archive, or the sitemap, that is sent as the body."""
    return workspace.pages.add_site(name, content=content, skip=skip, kind=kind, preview=preview)


@router.get("/verdicts")
def verdicts(workspace: Lent) -> list[Verdict]:
    """The sites that the editor has marked."""
    return workspace.pages.verdicts.marked()


@router.get("/verdicts/lists")
def source_lists(workspace: Lent) -> list[SourceList]:
    """Wikipedia's lists of perennial sources, as they were last read."""
    return workspace.pages.verdicts.lists()


@router.post("/verdicts")
def mark_site(workspace: Lent, site: Text, trusted: Annotated[bool, FIELD]) -> Verdict:
    """Mark a site as trusted, or as not to be cited."""
    return workspace.pages.verdicts.mark(site, trusted=trusted)


@router.delete("/verdicts")
def unmark_site(workspace: Lent, site: str) -> None:
    """Take such a mark back."""
    workspace.pages.verdicts.unmark(site)


@router.post("/copies/preferred")
def prefer_copy(workspace: Lent, document: Text) -> Document:
    """Show and cite a document in place of its copies."""
    return workspace.pages.verdicts.prefer_copy(document)


def _address(given: str) -> str:
    """Whoever uses the desk may be on another machine, and is given none of this one's files."""
    if not is_address(given := given.strip()):
        raise InputError("give a whole web address, or upload the file")
    return given
