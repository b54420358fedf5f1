"""`citeworthy reference`."""

from typing import Annotated, Literal

import typer

from citeworthy.cli.options import Db, open_workspace
from citeworthy.cli.terminal import plain
from citeworthy.model.publishing import DateStyle
from citeworthy.workspace.publishing.references import WAYBACK

app = typer.Typer(no_args_is_help=True, help="Write and correct references.")

DocumentName = Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its id or address.")]
Style = Annotated[
    DateStyle | None,
    typer.Option(help="2025-03-11, 11 March 2025 or March 11, 2025. Default: as the page says."),
]
Field = str | None


@app.command()
def show(
    context: typer.Context,
    document: DocumentName,
    format: Annotated[
        str, typer.Option("--format", "-f", help="wikitext, markdown or html.")
    ] = "wikitext",
    target: Annotated[str | None, typer.Option(help="The target whose page it is for.")] = None,
    date_style: Style = None,
    db: Db = None,
) -> None:
    """Print one document's reference.

    Example: citeworthy reference show https://example.org/quay --date-style dmy
    """
    with open_workspace(context, db) as workspace:
        references = workspace.publishing.references
        print(references.write(document, format, target=target, dates=date_style))


@app.command()
def correct(
    context: typer.Context,
    document: DocumentName,
    title: Annotated[Field, typer.Option(help="The headline.")] = None,
    authors: Annotated[Field, typer.Option(help='As: Quill, Ada; "Harbour Board".')] = None,
    date: Annotated[Field, typer.Option(help="The day of publication.")] = None,
    publication: Annotated[Field, typer.Option(help="The paper or site.")] = None,
    agency: Annotated[Field, typer.Option(help="The news agency.")] = None,
    language: Annotated[Field, typer.Option(help="A code such as de.")] = None,
    url: Annotated[Field, typer.Option(help="The address to cite.")] = None,
    via: Annotated[Field, typer.Option(help="The site that passes it on.")] = None,
    kind: Annotated[Field, typer.Option(help="news, page or post.")] = None,
    archive_url: Annotated[Field, typer.Option(help="An archived copy.")] = None,
    archive_date: Annotated[Field, typer.Option(help="The day of that copy.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Drop earlier corrections.")] = False,
    db: Db = None,
) -> None:
    """Correct a reference for every export, and show its fields. "" empties a field.

    Example: citeworthy reference correct https://example.org/quay --authors "Quill, Ada"
    """
    given = {"title": title, "authors": authors, "date": date, "publication": publication}
    given |= {"agency": agency, "language": language, "url": url, "via": via, "kind": kind}
    given |= {"archive_url": archive_url, "archive_date": archive_date}
    with open_workspace(context, db) as workspace:
        references = workspace.publishing.references
        if reset:
            references.reset(document)
        now = references.correct(document, **{k: v for k, v in given.items() if v is not None})
    for field, value in now.fields.items():
        mark = " (corrected)" * (field in now.corrected)
        print(plain(f"{field.replace('_', '-'):<13} {value}{mark}").rstrip())


@app.command()
def site(
    context: typer.Context,
    host: Annotated[str | None, typer.Argument(help="Such as example.org.")] = None,
    name: Annotated[str | None, typer.Argument(help='Its name; "" takes yours back.')] = None,
    db: Db = None,
) -> None:
    """Name a site's publication for all its references, and list the names given.

    Example: citeworthy reference site gazette.example.org "Harbour Gazette"
    """
    if host is not None and name is None:
        raise typer.BadParameter("give the name after the host")
    with open_workspace(context, db) as workspace:
        references = workspace.publishing.references
        names = references.name_site(host, name or "") if host else references.site_names()
    print("\n".join(plain(f"{k}  {v}") for k, v in names.items()) or "You have named no site.")


@app.command()
def wayback(
    context: typer.Context,
    switch: Annotated[Literal["on", "off"] | None, typer.Argument(help="on or off.")] = None,
    address: Annotated[str, typer.Option(help="The service to ask.")] = WAYBACK,
    db: Db = None,
) -> None:
    """Add archived copies to references. The Wayback Machine is then told each cited address.

    Example: citeworthy reference wayback on
    """
    with open_workspace(context, db, create=switch is not None) as workspace:
        on = None if switch is None else switch == "on"
        is_on = workspace.publishing.references.use_wayback(on, address)
    print(f"Look-ups of archived copies are {'on' if is_on else 'off'}.")
