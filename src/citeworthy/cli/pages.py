"""`citeworthy updates`, `page` and `watch add-site`."""

import sys
import textwrap
from pathlib import Path
from shlex import quote
from shutil import get_terminal_size
from typing import TYPE_CHECKING, Annotated

import typer

from citeworthy import InputError, Kind, PageStatus, PageUpdates, Site, Update, Workspace
from citeworthy.cli.options import (
    Db,
    Json,
    OnlyTarget,
    TargetName,
    given_time,
    open_workspace,
    require_files,
)
from citeworthy.cli.output import write_bytes
from citeworthy.cli.profiles import Contact, settle_contact
from citeworthy.cli.terminal import counted, plain, print_json, reporting, warn
from citeworthy.formats.wiki.lists import read_titles
from citeworthy.formats.wiki.titles import is_address
from citeworthy.model.results import ADVICE
from citeworthy.text.passages import opening
from citeworthy.text.urls import site_of

if TYPE_CHECKING:
    from citeworthy.workspace.pages.saving import ReadPage

app = typer.Typer()
page = typer.Typer(no_args_is_help=True, help="Show, refresh or remove a target's page.")
app.add_typer(page, name="page")
watching = typer.Typer()
"""The commands that go under `watch`."""

PageOption = Annotated[
    str | None,
    typer.Option(
        "--page",
        metavar="FILE|URL",
        help="Your page: Markdown, HTML or wikitext, in a file, on the web or on a MediaWiki.",
    ),
]
NO_VERDICTS = (
    "Wikipedia's verdicts on sources are not loaded. For them, run: "
    "citeworthy watch services --contact YOUR_EMAIL && citeworthy page refresh"
)
_CAUSES_SHOWN = 3


@app.command()
def updates(
    context: typer.Context,
    target: TargetName,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help='Print a patch with this update. Repeat, or give "all".'),
    ] = None,
    whole: Annotated[
        bool, typer.Option("--whole", help="With --accept: the whole new page, not a patch.")
    ] = False,
    out: Annotated[Path | None, typer.Option(help="With --accept: the file to write.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many entries.")] = 20,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show a page's outline with what could be added, or make a patch of it.

    Example: citeworthy updates ada-lovelace --accept all --out updates.patch
    """
    if (whole or out) and not accept:
        raise InputError("--whole and --out go with --accept")
    with open_workspace(context, db) as workspace:
        # A patch must fit the file as it is now.
        workspace.pages.refresh(target, files_only=True)
        status = workspace.pages.status(target)
        if status.error:
            warn(f"note: this is the last good version of the page: {status.error}")
        if workspace.pages.verdicts.needs_contact(target):
            warn(f"note: {NO_VERDICTS}")
        if not accept:
            pending = workspace.pages.updates(target, limit=limit)
            print_json(pending) if as_json else _show_outline(pending)
            return
        ids = [id.strip() for given in accept for id in given.split(",")]
        patch = workspace.pages.patch(target, ids, limit=limit)
    if as_json:
        print_json(patch)
    else:
        own = [Path(status.source.location)] if status.source.kind == "file" else []
        write_bytes([(patch.text if whole else patch.diff).encode()], out, own)


@page.command()
def show(
    context: typer.Context,
    target: TargetName,
    text: Annotated[bool, typer.Option("--text", help="Print its source instead.")] = False,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="Print its source as it was then.")
    ] = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Print where a page is read from, its versions, and why it last failed."""
    with open_workspace(context, db) as workspace:
        if text or as_of:
            version = workspace.pages.version(target, given_time("--as-of", as_of))
            print_json(version) if as_json else write_bytes([version.text.encode()], None)
            return
        status = workspace.pages.status(target)
    if as_json:
        print_json(status)
        return
    describe(status)
    for time in status.versions:
        print(f"  version of {time:%Y-%m-%d %H:%M:%S} UTC")


@page.command()
def refresh(context: typer.Context, target: OnlyTarget = None, db: Db = None) -> None:
    """Read the pages again now. serve and follow do this by themselves."""
    with open_workspace(context, db) as workspace:
        refreshed = workspace.pages.refresh(target)
    changed, cited = counted(len(refreshed.changed), "page"), counted(refreshed.cited, "document")
    print(f"{changed} changed; {cited} newly cited.")
    for name, cause in refreshed.failures.items():
        warn(f"error: {name}: {cause}; the last good version is kept")
    if refreshed.failures:
        raise typer.Exit(1)


@page.command()
def remove(context: typer.Context, target: TargetName, db: Db = None) -> None:
    """Stop comparing a target's candidates with its page."""
    with open_workspace(context, db) as workspace:
        workspace.pages.remove(target)
        print(plain(f"{workspace.target(target).name} has no page now."))


@watching.command("add-site")
def add_site(
    context: typer.Context,
    site: Annotated[
        str, typer.Argument(help="A folder or archive of pages, a sitemap, or a wiki's category.")
    ],
    titles: Annotated[
        Path | None, typer.Option(metavar="FILE", help="These titles, from the wiki at SITE.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Only such paths, as 'topics/*'.")
    ] = None,
    kind: Annotated[Kind, typer.Option(help="What sort of targets they are.")] = "entity",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask after the preview.")] = False,
    contact: Contact = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Watch the subject of each page of a site, after a preview.

    Example: citeworthy watch add-site ./content/topics
    """
    require_file(site)
    listed = [title for _, title in read_titles(titles)] if titles else []
    with open_workspace(context, db, create=True) as workspace, reporting() as reporter:
        settle_contact(workspace, contact, is_needed=".wikipedia.org/" in site)
        is_accepted = yes
        reporter.start("page")

        def confirm(found: Site) -> bool:
            nonlocal is_accepted
            reporter.clear()
            print_json(found) if as_json else _show_preview(found)
            if not yes and sys.stdin.isatty():
                is_accepted = typer.confirm("Watch them?", default=True, err=True)
            reporter.start("document")
            return is_accepted

        found = workspace.pages.add_site(
            site,
            titles=listed,
            only=only or (),
            kind=kind,
            confirm=confirm,
            on_progress=reporter.advance,
        )
    if not is_accepted:
        warn("This was a preview, and nothing is watched yet. Run it with --yes to watch them.")
    elif not as_json:
        print(f"Watching {counted(len(found.pages), 'target')}, each with its page.")


def require_file(given: str | None) -> None:
    """Refuse a path that does not exist, before a workspace is created. An address passes."""
    if given is not None and not is_address(given):
        require_files([Path(given).expanduser()])


def read(workspace: Workspace, page: str | None, contact: str | None) -> "ReadPage | None":
    """The page that --page names."""
    if page is None:
        return None
    settle_contact(workspace, contact, is_needed=".wikipedia.org/" in page)
    return workspace.pages.read(page)


def describe(status: PageStatus) -> None:
    """Print a line or two on a target's page."""
    numbers = {"section": status.sections, "sentence": status.sentences}
    facts = [counted(n, noun) for noun, n in (numbers | {"reference": status.references}).items()]
    print(plain(f"  Its page, {status.source}, has {', '.join(facts)}."))
    if status.error:
        print(plain(f"  It could not be read again: {status.error}"))


def _show_preview(site: Site) -> None:
    for each in site.pages:
        also = f" (also {'; '.join(each.aliases)})" if each.aliases else ""
        known = ", already watched" if each.is_watched else ""
        print(plain(f"{each.name}{also}, from {each.location}{known}"))
        if each.description:
            print(plain(f"    {opening(each.description, 94)}"))
    by_cause: dict[str, list[str]] = {}
    for location, cause in site.left_out.items():
        by_cause.setdefault(cause, []).append(location)
    for cause, locations in by_cause.items():
        more = len(locations) - _CAUSES_SHOWN
        some = ", ".join(locations[:_CAUSES_SHOWN]) + f" and {more:,} more" * (more > 0)
        print(plain(f"Left out ({cause}): {some}"))
    print(f"Found {counted(len(site.pages), 'page')}.")


def _show_outline(pending: PageUpdates) -> None:
    version = f"version of {pending.page.versions[-1]:%Y-%m-%d}"
    print(plain(f"{pending.target.name}: {pending.page.source}, {version}"), end="\n\n")
    for section in pending.sections:
        indent = "  " * max(0, section.level - 2)
        print(plain(indent + (section.title or "(lead)")))
        for update in section.updates:
            _show_update(update, indent + "  ")
    if pending.unplaced:
        print("\n(fits no section)")
    for update in pending.unplaced:
        _show_update(update, "  ")
    if pending.updates:
        command = f"citeworthy updates {quote(pending.target.id)} --accept {pending.updates[0].id}"
        print(f"\n{counted(len(pending.updates), 'update')}. For a patch: {plain(command)}")
    else:
        print("\nNothing is pending.")


def _show_update(update: Update, indent: str) -> None:
    finding, document = update.finding, update.document
    lines = [f"adds: “{finding.text}”"]
    if update.kind == "change":
        lines = [f"may change {finding.old_value} to {finding.new_value}"]
    elif update.kind == "source":
        lines = [f"a source for {'“citation needed”' if finding.needs_citation else 'a sentence'}"]
    if update.kind != "add":
        lines += (f"page:   {finding.page_sentence}", f"source: “{finding.text}”")
    facts = [opening(document.title, 80), site_of(document.url) or document.source]
    facts += (
        f"{document.time:%Y-%m-%d}",
        "you cited it" if update.judged else ADVICE[update.grade],
    )
    lines.append(" · ".join(filter(None, [*facts, str(update.verdict or "")])))
    margin = f"{indent}{'':8}"
    width = max(get_terminal_size().columns, len(margin) + 40)
    for place, line in enumerate(lines):
        first = margin if place else f"{indent}{update.id}  "
        print(textwrap.fill(plain(line), width, initial_indent=first, subsequent_indent=margin))
    if document.url:
        print(margin + plain(document.url))
