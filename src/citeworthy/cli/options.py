"""Options that several commands share."""

import os
from collections.abc import Iterable
from datetime import MAXYEAR, datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from citeworthy import InputError, Workspace
from citeworthy.text.dates import DateOrder, parse_time

Db = Annotated[
    Path | None,
    typer.Option(help="The workspace file. Default: $CITEWORTHY_DB, or one in your data folder."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TargetName = Annotated[str, typer.Argument(metavar="TARGET", help="Its id, name or alias.")]
OnlyTarget = Annotated[str | None, typer.Argument(metavar="TARGET", help="Only this target.")]
DatasetFolder = Annotated[Path, typer.Argument(help="A folder with dataset.toml.")]
Editor = Annotated[
    str, typer.Option(envvar="CITEWORTHY_EDITOR", help="Your name, where several editors work.")
]
Since = Annotated[str | None, typer.Option(help="The first day, or a time.")]
Until = Annotated[str | None, typer.Option(help="The last day, or a time to stop before.")]
Dates = Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2024.")]
Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The file to write. Default: standard output.")
]


def open_workspace(context: typer.Context, db: Path | None, *, create: bool = False) -> Workspace:
    """The chosen workspace. A mistyped path is an error unless the command adds something."""
    path = db or context.obj or os.environ.get("CITEWORTHY_DB") or None
    return Workspace(path, create=create or path is None)


def require_files(paths: Iterable[Path]) -> None:
    """Called before a workspace is created, so that a typing mistake leaves no empty one."""
    for path in paths:
        if not path.exists():
            raise InputError(f"cannot read {path}: there is no such file")


def given_time(option: str, text: str | None) -> datetime | None:
    """The time that an option names."""
    try:
        return None if text is None else parse_time(text)
    except ValueError:
        raise InputError(f"{option} needs a date such as 2012-01-31, not {text!r}") from None


def given_end(option: str, text: str | None) -> datetime | None:
    """The end of a period. A day without a time of day is part of it."""
    time = given_time(option, text)
    if time is None or text is None or ":" in text or time.year == MAXYEAR:
        return time
    return time if (time.hour, time.minute) != (0, 0) else time + timedelta(days=1)
