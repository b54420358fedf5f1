"""Importing files of every format that `citeworthy import` takes."""

from collections.abc import Mapping
from typing import Annotated, Literal

from fastapi import Depends, Query, Request
from pydantic import Field
from starlette.requests import ClientDisconnect

from citeworthy.formats.fields import named_columns
from citeworthy.model.errors import InputError
from citeworthy.text.dates import DateOrder
from citeworthy.web.api.routing import Routes
from citeworthy.web.imports import MOST_FILES, ImportJob, Imports, Received

router = Routes("Imports")

Name = Annotated[str, Field(min_length=1, max_length=255)]
Size = Annotated[int, Field(ge=0)]
UnixTime = Annotated[float, Field(ge=0, le=2**33)]

_BODY = {"content": {"application/octet-stream": {"schema": {"type": "string"}}}, "required": True}


async def _columns(
    column: Annotated[tuple[str, ...], Query(description="As in text=Message.")] = (),
) -> Mapping[str, str]:
    return named_columns(column)


async def _receive(
    request: Request,
    name: Annotated[tuple[Name, ...], Query(description="Each file's name.")],
    size: Annotated[tuple[Size, ...], Query(description="Each one's bytes, if several.")] = (),
    modified: Annotated[tuple[UnixTime, ...], Query(description="Each one's Unix time.")] = (),
) -> Received:
    length = int(request.headers.get("content-length", 0))
    sizes = size or (length,)
    if len(name) > MOST_FILES:
        raise InputError(f"an import takes {MOST_FILES} files at most; put more in a zip archive")
    if len(sizes) != len(name) or sum(sizes) != length or len(modified) not in (0, len(name)):
        raise InputError("give each file a name, and sizes that add up to the body's length")
    received = Received(request.app.state.imports.workspace, length)
    try:
        await received.save(request.stream(), name, sizes, modified)
    except (ClientDisconnect, OSError) as error:
        received.folder.cleanup()
        cause = error.strerror if isinstance(error, OSError) else "it broke off"
        raise InputError(f"the upload failed, and nothing was imported: {cause}") from None
    return received


@router.post("/imports", openapi_extra={"requestBody": _BODY})
def start_import(
    request: Request,
    # First, so that a mistake in them is told before gigabytes are written.
    columns: Annotated[Mapping[str, str], Depends(_columns)],
    received: Annotated[Received, Depends(_receive)],
    dates: DateOrder | Literal[""] = "",
    learn_from_x: bool = False,
) -> ImportJob:
    """Start to import the body: a file of any format, or several end to end, of 2 GB in all."""
    running: Imports = request.app.state.imports
    return running.start(received, dates or None, columns, learn_from_x)


@router.get("/imports")
def imports(request: Request) -> list[ImportJob]:
    """The last ten imports since the desk started, the latest first, with progress and reports."""
    running: Imports = request.app.state.imports
    return running.jobs()
