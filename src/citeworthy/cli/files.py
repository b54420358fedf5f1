"""The commands that read files: import, scan and convert."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

import citeworthy
from citeworthy import Document, InputError, Target, read_records
from citeworthy.cli.options import Dates, Db, Out, open_workspace
from citeworthy.cli.output import write_lines
from citeworthy.cli.terminal import Reporter, counted, reporting, warn

app = typer.Typer()

Inputs = Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files of documents.")]


@app.command("import")
def import_files(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or datasets.")],
    dates: Dates = None,
    db: Db = None,
) -> None:
    """Import documents, targets or judgments, as JSON Lines or CSV.

    Example: citeworthy import targets.csv articles.jsonl
    """
    for path in paths:
        # Told here too, so that a typing mistake does not leave an empty workspace behind.
        if not path.exists():
            raise InputError(f"cannot read {path}: there is no such file")
    with open_workspace(context, db, create=True) as workspace, reporting() as reporter:
        report = workspace.import_files(
            *paths, dates=dates, on_problem=reporter.problem, on_progress=reporter.advance
        )
        reporter.clear()
        for note in report.notes:
            warn(f"note: {note}")
        print(
            f"Imported {counted(report.documents, 'document')}, {counted(report.targets, 'target')}"
            f" and {counted(report.judgments, 'judgment')}; {report.unchanged:,} already there."
        )


@app.command()
def scan(
    inputs: Inputs,
    targets: Annotated[Path, typer.Option(metavar="FILE", help="A file of targets.")],
    out: Out = None,
    dates: Dates = None,
) -> None:
    """List the documents that hold each target's name or alias, without grading.

    Example: citeworthy scan --targets targets.csv --out pairs.jsonl articles.jsonl.zst
    """
    with reporting() as reporter:
        wanted = read_records(targets, Target, on_problem=reporter.problem, dates=dates)
        pairs = citeworthy.scan(wanted, _documents(inputs, dates, reporter))
        lines = ({"target": target, "document": document} for target, document in pairs)
        write_lines(lines, out, inputs=[targets, *inputs])


@app.command()
def convert(inputs: Inputs, dates: Dates = None) -> None:
    """Print the documents in JSON Lines or CSV files, as JSON Lines."""
    with reporting() as reporter:
        write_lines(_documents(inputs, dates, reporter), None, inputs)


def _documents(inputs: list[Path], dates: Dates, reporter: Reporter) -> Iterator[Document]:
    # Every file is opened first, so that a missing one is told before any work is done.
    files = [read_records(p, Document, on_problem=reporter.problem, dates=dates) for p in inputs]
    for document in chain.from_iterable(files):
        reporter.advance(1)
        yield document
