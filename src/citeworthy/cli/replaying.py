"""Replaying a dataset, and measuring the run."""

import json
from pathlib import Path
from typing import Annotated

import typer

import citeworthy
from citeworthy.cli.options import DatasetFolder, Json, Out
from citeworthy.cli.output import write_lines
from citeworthy.cli.terminal import reporting

app = typer.Typer()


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
        write_lines(run, out, inputs=citeworthy.Dataset(dataset).files())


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
