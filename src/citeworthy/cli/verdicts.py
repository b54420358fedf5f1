"""The commands of `citeworthy source` that say which sites and copies to cite."""

from typing import Annotated

import typer

from citeworthy import Verdict
from citeworthy.cli.options import Db, Json, open_workspace
from citeworthy.cli.terminal import counted, plain, print_json

app = typer.Typer()

SiteName = Annotated[
    str, typer.Argument(metavar="SITE", help="A host, or a part such as example.org/blogs.")
]


@app.command()
def trust(context: typer.Context, site: SiteName, db: Db = None) -> None:
    """Mark a site as trusted, whatever Wikipedia says of it."""
    with open_workspace(context, db) as workspace:
        _show(workspace.pages.verdicts.mark(site, trusted=True))


@app.command()
def block(context: typer.Context, site: SiteName, db: Db = None) -> None:
    """Mark a site as not to be cited. Its documents come last, and exports flag them."""
    with open_workspace(context, db) as workspace:
        _show(workspace.pages.verdicts.mark(site, trusted=False))


@app.command()
def unmark(context: typer.Context, site: SiteName, db: Db = None) -> None:
    """Take back trust or block."""
    with open_workspace(context, db) as workspace:
        workspace.pages.verdicts.unmark(site)
    print(plain(f"{site} is no longer marked."))


@app.command()
def verdicts(
    context: typer.Context,
    site: Annotated[str | None, typer.Argument(help="Only this site or address.")] = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """List the sites that you marked and Wikipedia's lists, or look one site up."""
    with open_workspace(context, db) as workspace:
        known = workspace.pages.verdicts
        found = list(filter(None, [known.of(site)])) if site else known.marked()
        lists = [] if site or as_json else known.lists()
    for verdict in found:
        print_json(verdict) if as_json else _show(verdict)
    for each in lists:
        state = f"{counted(each.sites, 'site')}, last asked for on {each.checked:%Y-%m-%d}"
        cause = f"; {each.error}" if each.error else ""
        print(plain(f"Perennial sources of Wikipedia ({each.language}): {state}{cause}"))
    if not (found or lists or as_json):
        print(plain(f"There is no verdict on {site or 'any site'}."))


@app.command()
def prefer(
    context: typer.Context,
    document: Annotated[str, typer.Argument(help="The copy's id or address.")],
    db: Db = None,
) -> None:
    """Show and cite this document in place of its copies."""
    with open_workspace(context, db) as workspace:
        chosen = workspace.pages.verdicts.prefer_copy(document)
    print(plain(f"{chosen.url or chosen.id} now stands for its copies."))


def _show(verdict: Verdict) -> None:
    said = str(verdict)
    print(plain(f"{said[0].upper()}{said[1:]}" + (f": {verdict.link}" if verdict.link else ".")))
