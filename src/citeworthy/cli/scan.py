"""The command that scans files for names and queries."""

from pathlib import Path
from typing import Annotated

import typer

from citeworthy import InputError, Target
from citeworthy.cli.files import ColumnNames, LearnFromX, named_or_piped
from citeworthy.cli.options import Dates, Out
from citeworthy.cli.output import write_bytes
from citeworthy.cli.terminal import counted, reporting, warn
from citeworthy.formats.archives import STANDARD_INPUT
from citeworthy.formats.fields import named_columns
from citeworthy.formats.files import open_files, records_in
from citeworthy.formats.reading import Reading
from citeworthy.pipeline.scan.scan import Scan

app = typer.Typer()

_STANDARD_OUTPUT = Path("-")


@app.command()
def scan(
    targets: Annotated[Path, typer.Option(metavar="FILE", help="A file of targets.")],
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="INPUT",
            help="Files, folders, archives or addresses such as s3://...; - is standard input.",
        ),
    ] = None,
    out: Out = None,
    documents: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write the matching documents, oldest first."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=1024, help="How many cores to use. Default: all.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    progress: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep finished files' results here for later scans."),
    ] = None,
    column: ColumnNames = None,
    dates: Dates = None,
    learn_from_x: LearnFromX = False,
) -> None:
    """List the documents that match each target's names or query, without grading.

    Example: citeworthy scan --targets targets.csv --out pairs.jsonl articles.jsonl.zst
    """
    names, columns = named_or_piped(inputs), named_columns(column)
    if str(targets) == STANDARD_INPUT and STANDARD_INPUT in names:
        raise InputError("standard input can be read only once")
    outputs = [path for path in (out or _STANDARD_OUTPUT, documents, progress) if path]
    _check_outputs(outputs, targets)
    kept_in = progress or _progress_beside([out, documents], names)
    with reporting() as reporter:
        reading = Reading(reporter.problem, dates, columns)
        wanted = records_in(open_files([targets], reading, "targets", Target), "targets", reading)
        with Scan(
            wanted,
            names,
            workers=workers,
            scheduler=scheduler,
            progress=kept_in,
            keep_documents=documents is not None,
            dates=dates,
            columns=columns,
            learn_from_x=learn_from_x,
            on_problem=reporter.problem,
            on_progress=reporter.advance,
            on_note=lambda note: warn(f"note: {note}"),
        ) as running:
            for output in outputs:
                running.spare(output)
            write_bytes(running.pair_lines(), out)
            if documents:
                write_bytes(running.document_lines(), documents)
            if running.unfinished and kept_in:
                warn(f"note: run this again to try only {counted(running.unfinished, 'file')} more")
            running.close(keep_progress=bool(progress or running.unfinished))


def _check_outputs(outputs: list[Path], targets: Path) -> None:
    """Told before the scan, which may take days."""
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("--out, --documents and --progress each need a file of their own")
    for path in outputs:
        if path.exists() and targets.exists() and path.samefile(targets):
            raise InputError(f"{path} is one of the inputs; choose another file to write")
        if path.is_dir() or not path.parent.is_dir():
            cause = "it is a folder" if path.is_dir() else "there is no such folder"
            raise InputError(f"cannot write {path}: {cause}")


def _progress_beside(outputs: list[Path | None], inputs: list[str]) -> Path | None:
    """A hidden file next to the output, unless there is only one file to finish."""
    if len(inputs) == 1 and (inputs[0] == STANDARD_INPUT or Path(inputs[0]).is_file()):
        return None
    for path in outputs:
        if path and path != _STANDARD_OUTPUT and (path.resolve().is_file() or not path.exists()):
            return path.resolve().with_name(f".{path.name}.progress")
    return None
