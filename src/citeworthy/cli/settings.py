"""`citeworthy settings`."""

from typing import Annotated, Literal

import typer

from citeworthy import Settings
from citeworthy.cli.options import Db, open_workspace

app = typer.Typer()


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


def describe_settings(settings: Settings) -> str:
    """The settings in a sentence."""
    hit = "vital" if settings.positive == "vital" else "useful or vital"
    if settings.unjudged == "ignore":
        return f"a hit is {hit}; unjudged candidates are ignored"
    days = f"{settings.settle_days:g} day{'s' * (settings.settle_days != 1)}"
    return f"a hit is {hit}; unjudged candidates count as misses after {days}"
