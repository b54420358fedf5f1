"""`citeworthy shortlist` and `citeworthy edition`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from shlex import join, quote
from shutil import get_terminal_size
from textwrap import TextWrapper
from typing import Annotated

import typer

from citeworthy import Document, Edition, EditionItem, InputError, ShortlistItem, Workspace
from citeworthy.cli.options import (
    Db,
    Editor,
    Json,
    OnlyTarget,
    Since,
    Until,
    given_end,
    given_time,
    open_workspace,
    require_files,
)
from citeworthy.cli.output import write_bytes
from citeworthy.cli.terminal import counted, plain, print_json, warn
from citeworthy.formats.exports.editions import (
    EDITION_FORMATS,
    LONGEST_TEMPLATE,
    edition_format_for,
)
from citeworthy.model.publishing import DateStyle
from citeworthy.model.records import author_of
from citeworthy.text.passages import opening
from citeworthy.text.urls import clean_url

app = typer.Typer()
group = typer.Typer()
app.add_typer(group, name="edition")

Item = Annotated[str, typer.Argument(metavar="DOCUMENT", help="The id of a document in the item.")]
Everything = Annotated[
    bool | None,
    typer.Option("--everything/--watched", help="All that the sources bring, or only targets'."),
]
_FORMAT_NAMES = ", ".join(EDITION_FORMATS)
_INDENT = " " * 4


@app.command()
def shortlist(
    context: typer.Context,
    target: OnlyTarget = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many to show.")] = 10,
    since: Since = None,
    until: Until = None,
    everything: Everything = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show the best threads, stories and articles since the last edition, each once.

    Example: citeworthy shortlist --since 2025-03-03 --until 2025-03-09
    """
    with open_workspace(context, db) as workspace:
        found = workspace.editions.shortlist(
            target,
            limit=limit,
            since=given_time("--since", since),
            until=given_end("--until", until),
            everything=everything,
        )
        outlet, labels = _outlets(workspace, found.items), workspace.labels()
    if as_json:
        for item in found.items:
            print_json(item)
        return
    period = f"{found.since:%Y-%m-%d %H:%M} to {found.until:%Y-%m-%d %H:%M} UTC"
    if not found.items:
        print(f"Nothing new from {period}. To look further back, give --since.")
        if not found.everything:
            print("What concerns none of your targets is shown by --everything.")
        return
    print(f"{len(found.items):,} of {counted(found.total, 'item')}, {period}\n")
    for place, item in enumerate(found.items, 1):
        _show_item(place, item, outlet, labels)
    options = [w for pair in (("--since", since), ("--until", until)) if pair[1] for w in pair]
    same = join([*map(str, options), *["--everything"] * bool(everything)])
    print(plain(f"For the next edition: citeworthy edition keep|drop DOCUMENT... {same}".strip()))


@group.callback(invoke_without_command=True)
def edition(context: typer.Context, as_json: Json = False, db: Db = None) -> None:
    """Prepare, export and close an edition. Alone, show the draft.

    Example: citeworthy edition keep --top 5
    """
    if context.invoked_subcommand:
        context.obj = db or context.obj
    else:
        show(context, as_json=as_json, db=db)


@group.command()
def show(
    context: typer.Context,
    number: Annotated[int | None, typer.Argument(help="A closed edition's.")] = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show the draft, or a closed edition."""
    with open_workspace(context, db) as workspace:
        found = workspace.editions.draft() if number is None else workspace.editions.get(number)
        outlet, labels = _outlets(workspace, found.items), workspace.labels()
    if as_json:
        print_json(found)
        return
    typer.secho(plain(f"{found.title} ({'closed' if found.closed else 'draft'})"), bold=True)
    print(*_wrapped([found.intro], ""), "", sep="\n")
    section = ""
    for place, item in enumerate(found.items, 1):
        if item.section != section:
            section = item.section
            typer.secho(plain(section) + "\n", underline=True)
        _show_item(place, item, outlet, labels)
    for document in found.dropped:
        print(plain(f"Dropped: {opening(document.title or document.text, 60)} ({document.id})"))
    if not found.items:
        print("It has no items. See `citeworthy shortlist`, then `citeworthy edition keep`.")


@group.command()
def keep(
    context: typer.Context,
    documents: Annotated[
        list[str] | None, typer.Argument(metavar="DOCUMENT", help="Each item's lead.")
    ] = None,
    top: Annotated[int, typer.Option(min=0, help="Keep so many of the shortlist's first.")] = 0,
    section: Annotated[str, typer.Option(help="The heading to put them under.")] = "",
    since: Since = None,
    until: Until = None,
    everything: Everything = None,
    db: Db = None,
) -> None:
    """Put items into the draft. A period that is given becomes the draft's.

    Example: citeworthy edition keep 1042 1057 --section News
    """
    if not documents and not top:
        raise InputError("name the documents to keep, or give --top")
    with open_workspace(context, db) as workspace:
        _set_period(workspace, since, until, everything)
        _outline(workspace.editions.keep(*documents or (), top=top, section=section))


@group.command()
def drop(
    context: typer.Context,
    documents: Annotated[list[str], typer.Argument(metavar="DOCUMENT", help="One of each item.")],
    since: Since = None,
    until: Until = None,
    everything: Everything = None,
    db: Db = None,
) -> None:
    """Take items off the draft and the shortlist. `edition restore` puts one back."""
    with open_workspace(context, db) as workspace:
        _set_period(workspace, since, until, everything)
        _outline(workspace.editions.drop(*documents))


@group.command()
def restore(context: typer.Context, document: Item, db: Db = None) -> None:
    """Put a dropped item back on the shortlist."""
    with open_workspace(context, db) as workspace:
        workspace.editions.restore(document)
    print("It is on the shortlist again.")


@group.command()
def edit(
    context: typer.Context,
    document: Item,
    note: Annotated[str | None, typer.Option(help="Your own words, as plain text.")] = None,
    headline: Annotated[str | None, typer.Option(help='"" restores the source\'s.')] = None,
    section: Annotated[str | None, typer.Option(help="The heading to put it under.")] = None,
    quoted: Annotated[
        bool | None, typer.Option("--quote/--no-quote", help="Whether to print the summary.")
    ] = None,
    lead: Annotated[str | None, typer.Option(help="The document to lead with.")] = None,
    add: Annotated[list[str] | None, typer.Option(help="A further document.")] = None,
    remove: Annotated[list[str] | None, typer.Option(help="A document to leave out.")] = None,
    editor: Editor = "",
    db: Db = None,
) -> None:
    """Write an item's note, or change its headline, section or documents.

    Example: citeworthy edition edit 1042 --note "The vote is on Friday." --section Council
    """
    with open_workspace(context, db) as workspace:
        _outline(
            workspace.editions.edit(
                document,
                note=note,
                headline=headline,
                section=section,
                quoted=quoted,
                lead=lead,
                add=add or (),
                remove=remove or (),
                editor=editor,
            )
        )


@group.command()
def move(
    context: typer.Context,
    document: Item,
    position: Annotated[int, typer.Argument(help="Its new place, from 1.")],
    db: Db = None,
) -> None:
    """Put an item at another place. It joins the section that is there."""
    with open_workspace(context, db) as workspace:
        _outline(workspace.editions.move(document, position))


@group.command()
def merge(
    context: typer.Context,
    document: Item,
    other: Annotated[str, typer.Argument(help="The id of a document in the other item.")],
    db: Db = None,
) -> None:
    """Make two kept items one, under the first's headline."""
    with open_workspace(context, db) as workspace:
        _outline(workspace.editions.merge(document, other))


@group.command("set")
def set_(
    context: typer.Context,
    title: Annotated[str | None, typer.Option(help="The edition's title.")] = None,
    intro: Annotated[str | None, typer.Option(help="Its opening words, as plain text.")] = None,
    since: Since = None,
    until: Until = None,
    everything: Everything = None,
    usual_period: Annotated[
        bool, typer.Option("--usual-period", help="Cover the time since the last edition again.")
    ] = False,
    db: Db = None,
) -> None:
    """Set the draft's title, introduction or period.

    Example: citeworthy edition set --title "Harbour Weekly 12"
    """
    with open_workspace(context, db) as workspace:
        draft = workspace.editions.configure(
            title=title,
            intro=intro,
            since=given_time("--since", since),
            until=given_end("--until", until),
            everything=everything,
            usual_period=usual_period,
        )
    _outline(draft)


@group.command()
def export(
    context: typer.Context,
    number: Annotated[int | None, typer.Argument(help="A closed edition's.")] = None,
    format: Annotated[
        str | None,
        typer.Option("--format", "-f", help=f"{_FORMAT_NAMES}. Default: by the ending of --out."),
    ] = None,
    template: Annotated[Path | None, typer.Option(help="A Jinja template, for this once.")] = None,
    date_style: Annotated[DateStyle, typer.Option(help="How to write dates.")] = "dmy",
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The file. Default: standard output.")
    ] = None,
    db: Db = None,
) -> None:
    """Write the draft, or a closed edition, for publishing.

    Example: citeworthy edition export --format front-page --out index.html
    """
    with open_workspace(context, db) as workspace:
        result = workspace.editions.export(
            format or edition_format_for(out).name,
            number=number,
            template=_read_template(template) if template else None,
            dates=date_style,
        )
    write_bytes([result.content], out, [workspace.path, *filter(None, [template])])
    for note in result.notes:
        warn(f"note: {note}")
    if out:
        warn(f"Wrote {counted(result.count, 'item')} to {out}.")


@group.command()
def template(
    context: typer.Context,
    format: Annotated[str, typer.Argument(help=_FORMAT_NAMES)],
    use: Annotated[Path | None, typer.Option(help="Use this file's from now on.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Use the built-in one again.")] = False,
    db: Db = None,
) -> None:
    """Print a format's Jinja template, or replace it.

    Example: citeworthy edition template markdown --use mine.jinja
    """
    with open_workspace(context, db) as workspace:
        if use or reset:
            workspace.editions.exports.set_template(format, _read_template(use) if use else None)
            print(plain(f"Editions in {format} now use {use or 'the built-in template'}."))
        else:
            write_bytes([workspace.editions.exports.template(format).encode()], None)


@group.command()
def close(context: typer.Context, editor: Editor = "", db: Db = None) -> None:
    """End the draft: record what it cited and passed over, and start the next period."""
    with open_workspace(context, db) as workspace:
        closed = workspace.editions.close(editor=editor)
    counts = f"{len(closed.dropped):,} dropped, {closed.passed_over:,} passed over"
    print(f"Closed edition {closed.number}: {counted(len(closed.items), 'item')} cited, {counts}.")
    print(f"To write it: citeworthy edition export {closed.number}")
    print("To undo this: citeworthy edition reopen")


@group.command()
def reopen(
    context: typer.Context,
    number: Annotated[int | None, typer.Argument(help="Default: the last closed.")] = None,
    editor: Editor = "",
    db: Db = None,
) -> None:
    """Undo the closing of an edition, and all that it taught. It is the draft again."""
    with open_workspace(context, db) as workspace:
        _outline(workspace.editions.reopen(number, editor=editor))


@group.command()
def discard(context: typer.Context, db: Db = None) -> None:
    """Throw the draft away, notes and all."""
    with open_workspace(context, db) as workspace:
        workspace.editions.discard()
    print("The draft is empty.")


@group.command("list")
def list_(context: typer.Context, as_json: Json = False, db: Db = None) -> None:
    """List the closed editions, the latest first."""
    with open_workspace(context, db) as workspace:
        editions = workspace.editions.closed()
    for each in editions:
        line = f"{each.number:>4}  {each.deadline:%Y-%m-%d}  {each.title} ({each.cited:,} cited)"
        print_json(each) if as_json else print(plain(line))
    if not editions and not as_json:
        print("No edition has been closed.")


def _set_period(
    workspace: Workspace, since: str | None, until: str | None, everything: bool | None
) -> None:
    if since or until or everything is not None:
        start, end = given_time("--since", since), given_end("--until", until)
        workspace.editions.configure(since=start, until=end, everything=everything)


def _read_template(path: Path) -> str:
    require_files([path])
    with path.open("rb") as file:
        content = file.read(4 * LONGEST_TEMPLATE + 4)
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as that") from None


def _outline(draft: Edition) -> None:
    dropped = f", {len(draft.dropped):,} dropped" * bool(draft.dropped)
    print(plain(f"{draft.title} (draft): {counted(len(draft.items), 'item')}{dropped}"))
    for place, item in enumerate(draft.items, 1):
        headline = ": ".join(filter(None, (item.section, opening(item.headline, 70))))
        print(plain(f"{place:>2}. {headline} ({item.lead.id})"))


def _show_item(
    place: int,
    item: ShortlistItem | EditionItem,
    outlet: Mapping[str, str],
    labels: Mapping[str, str],
) -> None:
    is_offered = isinstance(item, ShortlistItem)
    mark = " [kept]" if isinstance(item, ShortlistItem) and item.kept else ""
    typer.secho(plain(f"{place:>2}. {opening(item.headline, 160)}{mark}"), bold=True)
    lines = [_byline(item.lead, outlet), item.warning, item.summary and f"“{item.summary}”"]
    if isinstance(item, EditionItem):
        by = f" by {', '.join(item.note_by)}" if item.note_by else ""
        lines.append(item.note and f"Note{by}: {item.note}")
    else:
        names = [labels.get(each.id, each.name) for each in item.targets if each.kind != "story"]
        lines.append(f"For: {', '.join(names)}" if names else "")
        for sign, helps in (("+", True), ("-", False)):
            texts = [reason.text for reason in item.reasons if (reason.weight > 0) == helps]
            lines.append(f"{sign} {'; '.join(texts)}" if texts else "")
    if is_offered and item.coverage:
        lines.append("More: " + ", ".join(outlet[each.id] for each in item.coverage))
    print(*_wrapped(lines, _INDENT), sep="\n")
    further = (*item.posts, *(() if is_offered else item.coverage))
    # Never wrapped, so that they can be copied.
    for line in (
        *(f"also {_byline(each, outlet)} · document {quote(each.id)}" for each in further),
        *filter(None, [clean_url(item.lead.url)]),
        f"document {quote(item.lead.id)}",
    ):
        typer.secho(_INDENT + plain(line), dim=True)
    print()


def _outlets(workspace: Workspace, items: Iterable[ShortlistItem | EditionItem]) -> dict[str, str]:
    """Each document's publication, by its id, as an export will name it."""
    documents = (each for item in items for each in (item.lead, *item.posts, *item.coverage))
    return {each.id: workspace.publishing.references.publication(each) for each in documents}


def _byline(document: Document, outlet: Mapping[str, str]) -> str:
    day = "" if document.undated else f"{document.time:%Y-%m-%d}"
    return " · ".join(filter(None, (author_of(document), outlet[document.id], day)))


def _wrapped(lines: Iterable[str], indent: str) -> list[str]:
    width = min(max(get_terminal_size().columns, 40), 110)
    wrapper = TextWrapper(width, initial_indent=indent, subsequent_indent=indent)
    return [wrapper.fill(plain(line)) for line in lines if line]
