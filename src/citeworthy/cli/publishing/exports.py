"""`citeworthy export`."""

from pathlib import Path
from typing import Annotated

import typer

from citeworthy import Grade
from citeworthy.cli.options import Db, OnlyTarget, given_time, open_workspace
from citeworthy.cli.output import write_bytes
from citeworthy.cli.publishing.references import Style
from citeworthy.cli.terminal import counted, warn
from citeworthy.formats.exports import FORMATS, format_for

app = typer.Typer()

FORMAT_NAMES = ", ".join(FORMATS)
AtLeast = Annotated[Grade, typer.Option(help="The lowest grade to give.", case_sensitive=False)]
Cited = Annotated[
    bool, typer.Option("--cited/--suggested", help="What you judged, or the best of the inbox.")
]


@app.command()
def export(
    context: typer.Context,
    target: OnlyTarget = None,
    format: Annotated[
        str | None,
        typer.Option("--format", "-f", help=f"{FORMAT_NAMES}. Default: by the ending of --out."),
    ] = None,
    cited: Cited = True,
    at_least: AtLeast = "useful",
    since: Annotated[str | None, typer.Option(help="Only from this date on.")] = None,
    limit: Annotated[
        int | None, typer.Option("--limit", "-n", min=1, help="Default: all, or 50 suggestions.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The file. Default: standard output.")
    ] = None,
    date_style: Style = None,
    db: Db = None,
) -> None:
    """Write cited documents as references, a table or a feed.

    Example: citeworthy export "Ada Lovelace" --format wikitext
    """
    with open_workspace(context, db) as workspace:
        result = workspace.publishing.export(
            format or format_for(out).name,
            target=target,
            which="cited" if cited else "suggested",
            at_least=at_least,
            since=given_time("--since", since),
            limit=limit,
            dates=date_style,
        )
    write_bytes([result.content], out, [workspace.path])
    for note in result.notes:
        warn(note)
    if not result.count:
        warn("Nothing is cited; try --suggested." if cited else "Nothing is suggested.")
    elif out:
        warn(f"Wrote {counted(result.count, 'document')} to {out}.")
