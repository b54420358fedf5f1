"""The commands that read files: import and convert."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from citeworthy import Document, InputError
from citeworthy.cli.options import Dates, Db, open_workspace, require_files
from citeworthy.cli.output import write_lines
from citeworthy.cli.terminal import Reporter, counted, reporting, warn
from citeworthy.formats.archives import STANDARD_INPUT
from citeworthy.formats.fields import named_columns
from citeworthy.formats.files import open_files, records_in
from citeworthy.formats.reading import Carried, File, Reading

app = typer.Typer()

Inputs = Annotated[
    list[Path] | None,
    typer.Argument(metavar="INPUT", help="Files, folders or archives; - is standard input."),
]
ColumnNames = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=HEADING",
        help="The CSV column or JSON key that holds a field, as in text=Message. Repeatable.",
    ),
]
LearnFromX = Annotated[
    bool,
    typer.Option(
        "--learn-from-x", help="Learn from posts of X's API too. X's terms restrict training."
    ),
]


@app.command("import")
def import_files(
    context: typer.Context,
    inputs: Inputs = None,
    column: ColumnNames = None,
    dates: Dates = None,
    learn_from_x: LearnFromX = False,
    db: Db = None,
) -> None:
    """Import feeds, pages, posts, mail, targets or judgments.

    Example: citeworthy import targets.csv feeds/ twitter-archive.zip
    """
    paths, columns = _paths(inputs), named_columns(column)
    require_files(path for path in paths if str(path) != STANDARD_INPUT)
    with open_workspace(context, db, create=True) as workspace, reporting() as reporter:
        report = workspace.import_files(
            *paths,
            dates=dates,
            columns=columns,
            learn_from_x=learn_from_x,
            on_problem=reporter.problem,
            on_progress=reporter.advance,
        )
        reporter.clear()
        for note in report.notes:
            warn(f"note: {note}")
        print(
            f"Imported {counted(report.documents, 'document')}, {counted(report.targets, 'target')}"
            f" and {counted(report.judgments, 'judgment')}; {report.unchanged:,} already there."
        )
        if report.revised or report.deleted:
            print(f"{report.revised:,} revised; {report.deleted:,} deleted by their authors.")


@app.command()
def convert(
    inputs: Inputs = None,
    records: Annotated[Carried, typer.Option(help="What to print.")] = "documents",
    column: ColumnNames = None,
    dates: Dates = None,
    learn_from_x: LearnFromX = False,
) -> None:
    """Print the documents in any supported files, as JSON Lines.

    Example: citeworthy convert feed.xml twitter-archive.zip
    """
    paths = _paths(inputs)
    with reporting() as reporter:
        reading = Reading(reporter.problem, dates, named_columns(column), learn_from_x)
        files = open_files(paths, reading, records, Document if records == "documents" else None)
        write_lines(_records(files, records, reading, reporter), None, paths)


def named_or_piped(inputs: Sequence[Path | str] | None) -> list[str]:
    """The inputs, or else standard input."""
    if not inputs and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("name a file or folder to read, or pipe one in")
    return list(map(str, inputs or [STANDARD_INPUT]))


def _paths(inputs: list[Path] | None) -> list[Path]:
    return list(map(Path, named_or_piped(inputs)))


def _records(files: list[File], kind: str, reading: Reading, reporter: Reporter) -> Iterator[Any]:
    for record in records_in(files, kind, reading):
        reporter.advance(1)
        yield record
    for note in reading.notes():
        warn(f"note: {note}")
