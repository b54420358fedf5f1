"""Options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

import typer

from citeworthy import Workspace
from citeworthy.sources.times import DateOrder

Db = Annotated[
    Path | None,
    typer.Option(help="The workspace file. Default: $CITEWORTHY_DB, or one in your data folder."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TargetName = Annotated[str, typer.Argument(metavar="TARGET", help="Its id, name or alias.")]
DatasetFolder = Annotated[Path, typer.Argument(help="A folder with dataset.toml.")]
Dates = Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2024.")]
Out = Annotated[
    Path | None, typer.Option(metavar="RUN", help="The file to write. Default: standard output.")
]


def open_workspace(context: typer.Context, db: Path | None, *, create: bool = False) -> Workspace:
    """The chosen workspace. A mistyped path is an error unless the command adds something."""
    path = db or context.obj or os.environ.get("CITEWORTHY_DB") or None
    return Workspace(path, create=create or path is None)
