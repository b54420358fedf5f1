"""The commands that work on files and need no workspace."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import msgspec
import typer

import citeworthy
from citeworthy import Document, InputError, Target, read_records
from citeworthy.cli.options import Dates, Json, Out
from citeworthy.cli.terminal import Reporter, reporting

app = typer.Typer()

DatasetFolder = Annotated[Path, typer.Argument(help="A folder with dataset.toml.")]
Inputs = Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files of documents.")]


@app.command()
def replay(
    dataset: DatasetFolder,
    out: Out = None,
    method: Annotated[str, typer.Option(help="default, or rule for the baseline.")] = "default",
) -> None:
    """Grade a dataset's stream as it would have been graded live.

    Example: citeworthy replay data/reuters --out run.jsonl
    """
    with reporting() as reporter:
        run = citeworthy.replay(
            dataset, method=method, on_problem=reporter.problem, on_progress=reporter.advance
        )
        _write_lines(run, out, inputs=citeworthy.Dataset(dataset).files())


@app.command()
def evaluate(
    dataset: DatasetFolder,
    run: Annotated[Path, typer.Argument(help="The file that replay wrote.")],
    as_json: Json = False,
) -> None:
    """Measure a run against a dataset's judgments or answer key."""
    measures = {name: round(value, 4) for name, value in citeworthy.evaluate(dataset, run).items()}
    if as_json:
        print(json.dumps(measures))
    else:
        for name, value in measures.items():
            print(f"{name:<17} {value}")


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
        _write_lines(lines, out, inputs=[targets, *inputs])


@app.command()
def convert(inputs: Inputs, dates: Dates = None) -> None:
    """Print the documents in JSON Lines or CSV files, as JSON Lines."""
    with reporting() as reporter:
        _write_lines(_documents(inputs, dates, reporter), None, inputs)


def _documents(inputs: list[Path], dates: Dates, reporter: Reporter) -> Iterator[Document]:
    # Every file is opened first, so that a missing one is told before any work is done.
    files = [read_records(p, Document, on_problem=reporter.problem, dates=dates) for p in inputs]
    for document in chain.from_iterable(files):
        reporter.advance(1)
        yield document


def _write_lines(values: Iterable[object], out: Path | None, inputs: Iterable[Path]) -> None:
    """Write JSON Lines. An earlier file is replaced only once the new one is whole."""
    lines = (msgspec.json.encode(value) + b"\n" for value in values)
    if out is None or str(out) == "-":
        sys.stdout.buffer.writelines(lines)
        return
    # A device or pipe, such as /dev/stdout, can be written to but not replaced.
    real = out.resolve()
    in_place = out.exists() and not real.is_file()
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is one of the inputs; choose another file for --out")
    draft = out if in_place else real.with_name(f".{real.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.writelines(lines)
        if not in_place:
            draft.replace(real)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from None
    finally:
        if not in_place and draft.exists():
            draft.unlink()
