"""`citeworthy status`."""

from collections import Counter

import msgspec
import typer

from citeworthy import GRADES, Status
from citeworthy.cli.options import Db, Json, open_workspace
from citeworthy.cli.settings import describe_settings
from citeworthy.cli.sources import describe_source
from citeworthy.cli.terminal import plain, print_json

app = typer.Typer()

# Of more than this, only those with something to tell are listed.
_SOURCES_SHOWN = 20


@app.command()
def status(context: typer.Context, as_json: Json = False, db: Db = None) -> None:
    """Show what the workspace holds, and how its sources are doing."""
    with open_workspace(context, db) as workspace:
        numbers, sources = workspace.status(), workspace.sources.list()
        pages, failures = workspace.pages.targets(), workspace.pages.failures()
    if as_json:
        print_json({**msgspec.structs.asdict(numbers), "sources": sources, "page_errors": failures})
        return
    show_status(numbers)
    if pages:
        print(f"{'Pages':<10} {len(pages):,}" + f", {len(failures):,} failing" * bool(failures))
    for target, cause in failures.items():
        print(plain(f"     {target}: {cause}; its last good version is kept"))
    if sources:
        states = Counter(each.state for each in sources)
        print(f"{'Sources':<10} {', '.join(f'{n:,} {state}' for state, n in states.items())}")
    for each in sources:
        if len(sources) <= _SOURCES_SHOWN or each.error or each.notice:
            print(*map(plain, describe_source(each)), sep="\n")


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
    if status.targets and status.settings.form_stories:
        rows["Targets"] += ", counting any stories that formed by themselves"
    if status.awaiting_documents:
        rows["Judged"] += f"; {status.awaiting_documents:,} of documents not imported yet"
    if status.pruned.last:
        rows["Pruned"] = (
            f"{status.pruned.documents:,} that matched nothing, "
            f"the last on {status.pruned.last:%Y-%m-%d}"
        )
    for label, value in rows.items():
        print(f"{label:<10} {plain(value)}")
