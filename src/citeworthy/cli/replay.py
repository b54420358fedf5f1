"""Replaying a dataset, and measuring the run."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

import citeworthy
from citeworthy import InputError
from citeworthy.cli.options import DatasetFolder, Json, Out
from citeworthy.cli.output import write_lines
from citeworthy.cli.terminal import print_measures, reporting

app = typer.Typer()


@app.command()
def replay(
    dataset: DatasetFolder,
    out: Out = None,
    task: Annotated[
        Literal["grades", "tags", "stories", "passages", "shortlists"],
        typer.Option(help="What to answer."),
    ] = "grades",
    only: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For tags: the posts to answer.")
    ] = None,
    method: Annotated[
        str, typer.Option(help="default, rule, or a paper's; an unknown name lists them all.")
    ] = "default",
) -> None:
    """Run a dataset's stream as it would have run live.

    Example: citeworthy replay data/reuters --out run.jsonl
    """
    if only and task != "tags":
        raise InputError("--only goes with --task tags")
    if task == "stories" and method != "default":
        raise InputError("stories are formed in one way only: leave --method out")
    if task in ("passages", "shortlists") and method != "default":
        raise InputError(f"{task} are ranked in one way only: leave --method out")
    with reporting() as reporter:
        replays: dict[str, Callable[..., Iterable[object]]] = {
            "grades": partial(citeworthy.replay, method=method),
            "tags": partial(citeworthy.replay_tags, method=method, only=only),
            "stories": citeworthy.replay_stories,
            "passages": citeworthy.replay_passages,
            "shortlists": citeworthy.replay_shortlists,
        }
        run = replays[task](dataset, on_problem=reporter.problem, on_progress=reporter.advance)
        write_lines(run, out, inputs=[*citeworthy.Dataset(dataset).files(), *filter(None, [only])])


@app.command()
def evaluate(
    dataset: DatasetFolder,
    run: Annotated[Path, typer.Argument(help="The file that replay wrote.")],
    as_json: Json = False,
) -> None:
    """Measure a run against a dataset's judgments or answer key."""
    measures = {name: round(value, 4) for name, value in citeworthy.evaluate(dataset, run).items()}
    print_measures(measures, as_json=as_json)
