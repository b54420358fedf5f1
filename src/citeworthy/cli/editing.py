"""The editor's commands: bring documents in, read the inbox, judge."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer

from citeworthy import Grade, InputError, Workspace
from citeworthy.cli.display import describe_settings, show_inbox, show_status
from citeworthy.cli.options import Dates, Db, Json, TargetName, open_workspace
from citeworthy.cli.terminal import counted, plain, print_json, reporting, warn

app = typer.Typer()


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
def inbox(
    context: typer.Context,
    target: Annotated[
        str | None, typer.Argument(metavar="TARGET", help="Only this target.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many to show.")] = 10,
    at_least: Annotated[
        Grade, typer.Option(help="The lowest grade to show.", case_sensitive=False)
    ] = "garbage",
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show the unjudged candidates, best first, with passages and reasons.

    Example: citeworthy inbox "Ada Lovelace" --at-least useful
    """
    with open_workspace(context, db) as workspace:
        entries = workspace.inbox(target, limit=limit, at_least=at_least)
    if as_json:
        for entry in entries:
            print_json(entry)
    elif entries:
        show_inbox(entries)
        print("To teach it: citeworthy judge TARGET DOCUMENT vital|useful|neutral|garbage")
    elif at_least != "garbage":
        print(f"Nothing in the inbox is graded {at_least} or above.")
    else:
        print("Nothing to judge. Add targets with `watch add`, and documents with `import`.")


@app.command()
def judge(
    context: typer.Context,
    target: TargetName,
    document: Annotated[
        str, typer.Argument(metavar="DOCUMENT", help="The document's id, as the inbox shows it.")
    ],
    grade: Annotated[Grade, typer.Argument(metavar="GRADE", case_sensitive=False)],
    db: Db = None,
) -> None:
    """Grade a document for a target. Judge again to change your mind.

    garbage: not about this target. neutral: mentions it, with nothing to cite. useful: citable
    background. vital: timely; the page should change.

    Example: citeworthy judge ada-lovelace 1042 vital
    """
    with open_workspace(context, db) as workspace:
        judgment = workspace.judge(target, document, grade)
    print(plain(f"Judged {judgment.document} as {judgment.grade} for {judgment.target}."))


@app.command()
def status(context: typer.Context, as_json: Json = False, db: Db = None) -> None:
    """Show where the workspace is and what it holds."""
    with open_workspace(context, db) as workspace:
        (print_json if as_json else show_status)(workspace.status())


@app.command()
def settings(
    context: typer.Context,
    positive: Annotated[
        Literal["useful", "vital"] | None, typer.Option(help="The lowest grade that is a hit.")
    ] = None,
    unjudged: Annotated[
        Literal["ignore", "negative"] | None, typer.Option(help="What an unjudged candidate means.")
    ] = None,
    settle_days: Annotated[
        float | None, typer.Option(help="Days until an unjudged candidate is a negative.")
    ] = None,
    db: Db = None,
) -> None:
    """Show or change what counts as a hit and as a miss.

    If you record only what you cite: citeworthy settings --unjudged negative --settle-days 7
    """
    is_change = (positive, unjudged, settle_days) != (None, None, None)
    with open_workspace(context, db, create=is_change) as workspace:
        now = workspace.configure(positive=positive, unjudged=unjudged, settle_days=settle_days)
    print(f"{describe_settings(now).capitalize()}.")


@app.command()
def scores(context: typer.Context, db: Db = None) -> None:
    """Print every candidate's score and grade as of its arrival, as `replay` does."""
    with open_workspace(context, db) as workspace:
        for assessment in workspace.assessments():
            print_json(assessment)


@app.command()
def demo(
    context: typer.Context,
    db: Annotated[Path | None, typer.Option(help="Keep the sample in this new workspace.")] = None,
) -> None:
    """Run the pipeline on a small fictional sample, and show its inbox."""
    kept = db or context.obj
    if kept and kept.exists():
        raise InputError(f"{kept} exists already, and the sample is not mixed into real work")
    with (
        TemporaryDirectory() as scratch,
        Workspace(kept or Path(scratch, "demo.db")) as workspace,
    ):
        report = workspace.import_files(Path(__file__).parents[1] / "sample")
        print(
            f"A fictional sample: {report.documents} documents, {report.targets} targets and "
            f"{report.judgments} judgments. Every name and event in it is invented.\n"
        )
        show_inbox(workspace.inbox())
    if not kept:
        print("To judge these yourself: citeworthy demo --db demo.db")
