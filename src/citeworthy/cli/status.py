"""`citeworthy status`."""

import typer

from citeworthy import GRADES, Status
from citeworthy.cli.options import Db, Json, open_workspace
from citeworthy.cli.settings import describe_settings
from citeworthy.cli.terminal import plain, print_json

app = typer.Typer()


@app.command()
def status(context: typer.Context, as_json: Json = False, db: Db = None) -> None:
    """Show where the workspace is and what it holds."""
    with open_workspace(context, db) as workspace:
        (print_json if as_json else show_status)(workspace.status())


def show_status(status: Status) -> None:
    """The workspace in a few lines."""
    by_grade = ", ".join(f"{status.judged.get(grade, 0):,} {grade}" for grade in reversed(GRADES))
    latest = f", up to {status.clock:%Y-%m-%d %H:%M} UTC" if status.clock else ""
    rows = {
        "Workspace": f"{status.path} (format {status.format})",
        "Targets": f"{status.targets:,}",
        "Documents": f"{status.documents:,}{latest}",
        "Inbox": f"{status.unjudged:,} unjudged",
        "Judged": by_grade,
        "Settings": describe_settings(status.settings),
    }
    if status.awaiting_documents:
        rows["Judged"] += f"; {status.awaiting_documents:,} of documents not imported yet"
    for label, value in rows.items():
        print(f"{label:<10} {plain(value)}")
