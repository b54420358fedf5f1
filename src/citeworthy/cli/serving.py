"""The commands that open the desk."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from citeworthy import InputError, Workspace
from citeworthy.cli.display import show_inbox

app = typer.Typer()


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
