"""`citeworthy learn`."""

from pathlib import Path
from typing import Annotated

import typer

from citeworthy.cli.options import Db, Json, given_time, open_workspace
from citeworthy.cli.terminal import counted, plain, print_json, warn
from citeworthy.model.publishing import Learned

app = typer.Typer()

_FEW = 10


@app.command()
def learn(
    context: typer.Context,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH", help="Files, folders or archives.")
    ],
    target: Annotated[str | None, typer.Option(help="Every link is cited for this.")] = None,
    date: Annotated[str | None, typer.Option(help="When all of it was published.")] = None,
    silence: Annotated[
        bool,
        typer.Option(help="Record issues as editions, and learn what they left out as misses."),
    ] = True,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    details: Annotated[bool, typer.Option("--details", help="List every link.")] = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Learn from the links in what you have published.

    It reads Markdown, HTML, wikitext, mail and feeds. Each link to a kept document becomes a vital
    judgment, dated by the publication, and each dated issue a closed edition.

    Example: citeworthy learn newsletter/ Ada_Lovelace.wiki
    """
    with open_workspace(context, db) as workspace:
        learned = workspace.publishing.learn(
            *paths, target=target, date=given_time("--date", date), silence=silence, dry_run=dry_run
        )
    if as_json:
        print_json(learned)
        return
    is_listed = details or learned.links <= _FEW
    if is_listed:
        _list_links(learned)
    _summarise(learned, dry_run=dry_run)
    if not is_listed:
        print("--details lists every link.")
    for note in learned.notes if details else learned.notes[-_FEW:]:
        warn(f"note: {note}")
    if not details and len(learned.notes) > _FEW:
        warn(f"note: --details shows {counted(len(learned.notes) - _FEW, 'more note')}")


def _list_links(learned: Learned) -> None:
    for each in learned.placed:
        why = {"new": each.why, "known": "already cited", "overruled": "you judged it later"}
        print(plain(f"{each.time:%Y-%m-%d}  {each.target}  {each.url}  ({why[each.outcome]})"))
    groups: dict[tuple[str, str], list[str]] = {}
    for link in learned.unplaced:
        line = f"{link.url}  ({link.detail})" if link.detail else link.url
        groups.setdefault((link.publication, link.cause), []).append(line)
    for (publication, cause), lines in groups.items():
        print(plain(f"Not placed, in {publication}: {cause}"))
        print(*(f"  {plain(line)}" for line in lines), sep="\n")


def _summarise(learned: Learned, *, dry_run: bool) -> None:
    print(
        f"Read {counted(learned.links, 'link')} in {counted(learned.publications, 'publication')}:",
        f"{counted(learned.added, 'judgment')} {'would be' if dry_run else 'newly'} made.",
    )
    width = len(f"{learned.links:,}")
    for what, count in learned.summary.items():
        print(f"  {count:>{width},}  {what}")
    if learned.editions:
        issues = counted(learned.editions, "issue")
        print(f"{'Would record' if dry_run else 'Recorded'} as closed editions: {issues}.")
    if learned.passed_over:
        unlinked = counted(learned.passed_over, "unlinked candidate")
        print(f"{'Would learn' if dry_run else 'Learned'} as misses: {unlinked}.")
