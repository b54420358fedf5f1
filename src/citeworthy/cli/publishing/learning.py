"""`citeworthy learn`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from citeworthy.cli.options import Db, Json, given_time, open_workspace
from citeworthy.cli.terminal import counted, plain, print_json, warn
from citeworthy.model.publishing import Learned

app = typer.Typer()


@app.command()
def learn(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    target: Annotated[str | None, typer.Option(help="Every link is cited for this.")] = None,
    date: Annotated[str | None, typer.Option(help="When all of it was published.")] = None,
    silence: Annotated[
        bool, typer.Option(help="Learn the candidates that it left out as misses.")
    ] = True,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Learn from the links in what you have published.

    It reads Markdown, HTML, wikitext and feeds. Each link to a kept document becomes a vital
    judgment, dated by the publication.

    Example: citeworthy learn newsletter/ Ada_Lovelace.wiki
    """
    with open_workspace(context, db) as workspace:
        learned = workspace.publishing.learn(
            *paths, target=target, date=given_time("--date", date), silence=silence, dry_run=dry_run
        )
    if as_json:
        print_json(learned)
    else:
        _show_learned(learned, dry_run=dry_run)


def _show_learned(learned: Learned, *, dry_run: bool) -> None:
    for each in learned.placed:
        if each.outcome == "new":
            print(plain(f"{each.time:%Y-%m-%d}  {each.target}  {each.url}  ({each.why})"))
    groups: dict[tuple[str, str], list[str]] = {}
    for link in learned.unplaced:
        groups.setdefault((link.publication, link.cause), []).append(link.url)
    for (publication, cause), urls in groups.items():
        print(plain(f"Not placed, in {publication}: {cause}"))
        print(*(f"  {plain(url)}" for url in urls), sep="\n")
    outcomes = Counter(each.outcome for each in learned.placed)
    counts = (
        (outcomes["known"], "already cited"),
        (outcomes["overruled"], "left as you judged them later"),
        (len(learned.unplaced), "not placed"),
    )
    print(
        f"Read {counted(learned.links, 'link')} in {counted(learned.publications, 'publication')}:",
        f"{counted(learned.added, 'judgment')} {'would be' if dry_run else 'newly'} made"
        + "".join(f", {number:,} {words}" for number, words in counts if number)
        + ".",
    )
    if learned.passed_over:
        unlinked = counted(learned.passed_over, "unlinked candidate")
        print(f"{'Would learn' if dry_run else 'Learned'} as misses: {unlinked}.")
    for note in learned.notes:
        warn(f"note: {note}")
