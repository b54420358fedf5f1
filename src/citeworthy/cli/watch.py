"""`citeworthy watch`: the targets."""

from pathlib import Path
from shlex import quote
from typing import Annotated, Any

import typer

from citeworthy import Document, InputError, Kind, Removed, Target, Workspace, read_records
from citeworthy.cli import pages, profiles
from citeworthy.cli.options import Db, Json, TargetName, given_time, open_workspace
from citeworthy.cli.pages import PageOption
from citeworthy.cli.profiles import AsOf, Contact, Dumps, Language, QueryOption
from citeworthy.cli.terminal import counted, plain, print_json, reporting, warn
from citeworthy.text.folding import fold
from citeworthy.text.queries.targets import check_query

app = typer.Typer(
    no_args_is_help=True, help="Add, list, show, edit, remove or restore what you watch."
)
app.add_typer(profiles.app)
app.add_typer(pages.watching)

Aliases = Annotated[
    list[str] | None, typer.Option("--alias", help="Another name to match. Repeat for more.")
]
Description = Annotated[str | None, typer.Option(help="What it is, in a sentence or two.")]
Url = Annotated[
    str | None, typer.Option(help="Its address, as a link. To compare with, see --page.")
]
Examples = Annotated[
    list[str] | None,
    typer.Option("--example", metavar="FILE", help="A document on the topic. Repeat for more."),
]
KIND = typer.Option(
    help="An entity is found by its names, a topic by its subject.", case_sensitive=False
)
_PAGE_SUFFIXES = ("", ".txt", ".md", ".markdown", ".wiki", ".html", ".htm")


@app.command()
def add(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="The name, as documents write it.")],
    aliases: Aliases = None,
    description: Description = None,
    url: Url = None,
    page: PageOption = None,
    examples: Examples = None,
    query: QueryOption = None,
    kind: Annotated[Kind, KIND] = "entity",
    id: Annotated[str | None, typer.Option(help="Default: made from the name.")] = None,
    different: Annotated[
        bool, typer.Option("--different", help="It is not the one of this name that you watched.")
    ] = False,
    wikipedia: Annotated[
        bool, typer.Option("--wikipedia", help="NAME is an article's title or address.")
    ] = False,
    language: Language = None,
    as_of: AsOf = None,
    dumps: Dumps = None,
    contact: Contact = None,
    account: Annotated[
        bool, typer.Option("--account", help="NAME is a handle on Bluesky, Mastodon or X.")
    ] = False,
    display_name: Annotated[
        str | None, typer.Option(help="The account's name. Default: it is looked up.")
    ] = None,
    db: Db = None,
) -> None:
    """Watch an entity, topic or story, also in the documents you have.

    Example: citeworthy watch add "Ada Lovelace" --wikipedia
    """
    wikipedia = wikipedia or bool(dumps)
    if not wikipedia and (language or as_of or (contact and not page)):
        raise InputError("--language, --as-of and --contact go with --wikipedia")
    if display_name is not None and not account:
        raise InputError("--display-name goes with --account")
    if wikipedia + account + (kind == "story") > 1:
        raise InputError("choose one of --wikipedia, --account and --kind story")
    if account and kind == "topic":
        raise InputError("an account cannot be a topic")
    if examples and kind != "topic":
        raise InputError("--example goes with --kind topic")
    if query:
        check_query(query, kind)
    own: dict[str, Any] = {"aliases": aliases or (), "description": description or ""}
    own |= {"url": url or "", "id": id, "different": different}
    for file in (page, *(examples or ())):
        pages.require_file(file)
    with open_workspace(context, db, create=True) as workspace, reporting() as reporter:
        removed = {each.target.id: each for each in workspace.removed.list()}
        # Read first, so that a page that cannot be had leaves no target behind.
        read, texts = pages.read(workspace, page, contact), _read_examples(workspace, examples)
        if wikipedia:
            profiles.settle_contact(workspace, contact, is_needed=not dumps)
            with profiles.listing_choices():
                built = workspace.profiles.look_up(
                    name,
                    language=language or "en",
                    as_of=given_time("--as-of", as_of),
                    dumps=dumps or (),
                    on_problem=reporter.problem,
                    on_progress=reporter.advance,
                )
            target = workspace.profiles.watch(built, on_progress=reporter.advance, **own)
            if kind == "topic":
                target = workspace.edit(
                    target.id, kind=kind, examples=texts, on_progress=reporter.advance
                )
        elif account:
            target = workspace.profiles.watch_account(
                name, name=display_name, on_progress=reporter.advance, **own
            )
        else:
            own |= {"kind": kind, "examples": texts, "query": query or ""}
            target = workspace.watch(name, on_progress=reporter.advance, **own)
        if query and not target.query:
            target = workspace.edit(target.id, query=query, on_progress=reporter.advance)
        if read:
            workspace.pages.set(target.id, read, on_progress=reporter.advance)
        reporter.clear()
        _confirm("Watching", target, workspace)
        _mention_removed(target, removed)
        if wikipedia:
            profiles.summarise(target)
        elif account and target.name.startswith("@") and not (display_name or target.variants):
            warn("note: its display name is not known; add it with citeworthy watch edit --alias")
        if workspace.profiles.looks_like_topic(target):
            print(plain(f"  “{target.name}” looks like a topic, and is matched only as a name."))
            print(plain(f"  To follow the subject: citeworthy watch edit {target.id} --kind topic"))


@app.command("list")
def list_targets(
    context: typer.Context,
    removed: Annotated[bool, typer.Option("--removed", help="Those that you can restore.")] = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """List your targets, and how many candidates wait for each."""
    if removed:
        with open_workspace(context, db) as workspace:
            _list_removed(workspace, as_json)
        return
    with open_workspace(context, db) as workspace:
        targets = workspace.targets(formed=False)
        unjudged, labels = workspace.unjudged(), workspace.labels()
    width = min(40, max((len(target.id) for target in targets), default=0))
    for target in targets:
        if as_json:
            print_json(target)
        else:
            waiting = f"{unjudged.get(target.id, 0):>6,} unjudged"
            names = _names(target, labels)
            print(plain(f"{target.id:<{width}}  {target.kind:<6} {waiting}  {names}"))
            if target.query:
                print(plain(f"{'':<{width}}  query: {' '.join(target.query.split())}"))
    if not targets and not as_json:
        print('Nothing is watched yet. Try: citeworthy watch add "Ada Lovelace"')


@app.command()
def edit(
    context: typer.Context,
    target: TargetName,
    name: Annotated[str | None, typer.Option(help="A new name. The id stays.")] = None,
    aliases: Aliases = None,
    dropped: Annotated[
        list[str] | None, typer.Option("--remove-alias", help="An alias to match no more.")
    ] = None,
    description: Description = None,
    url: Url = None,
    page: PageOption = None,
    examples: Examples = None,
    query: QueryOption = None,
    kind: Annotated[Kind | None, KIND] = None,
    db: Db = None,
) -> None:
    """Change a target, and match it again.

    Example: citeworthy watch edit ada-lovelace --alias "Countess of Lovelace"
    """
    changes = (name, aliases, dropped, description, url, page, examples, query, kind)
    if all(given is None for given in changes):
        raise InputError("nothing to change: see citeworthy watch edit --help")
    with open_workspace(context, db) as workspace:
        read = pages.read(workspace, page, None)
        with reporting() as reporter:
            edited = workspace.edit(
                target,
                name=name,
                kind=kind,
                add_aliases=aliases or (),
                remove_aliases=dropped or (),
                examples=examples and _read_examples(workspace, examples),
                query=query,
                description=description,
                url=url,
                on_progress=reporter.advance,
            )
            if read:
                workspace.pages.set(edited.id, read, on_progress=reporter.advance)
        _confirm("Now watching", edited, workspace)


@app.command()
def remove(context: typer.Context, target: TargetName, db: Db = None) -> None:
    """Stop watching a target, or remove a story. It can be restored whole."""
    with open_workspace(context, db) as workspace:
        removed = workspace.unwatch(target)
    print(plain(f"No longer watching {removed.name} ({removed.id}). Its judgments are kept."))
    print(plain(f"  To bring it back: citeworthy watch restore {quote(removed.id)}"))


@app.command()
def restore(context: typer.Context, target: TargetName, db: Db = None) -> None:
    """Watch a removed target again, with its judgments, names, bans, query and page.

    Example: citeworthy watch restore ada-lovelace
    """
    with open_workspace(context, db) as workspace:
        with reporting() as reporter:
            restored = workspace.removed.restore(target, on_progress=reporter.advance)
        _confirm("Restored", restored, workspace)


def _list_removed(workspace: Workspace, as_json: bool) -> None:
    removed, labels = workspace.removed.list(), workspace.labels()
    width = min(40, max((len(each.target.id) for each in removed), default=0))
    for each in removed:
        if as_json:
            print_json(each)
        else:
            target, judged = each.target, f"{each.judgments:>6,} judged"
            print(
                plain(f"{target.id:<{width}}  {target.kind:<6} {judged}  {_names(target, labels)}")
            )
    if not removed and not as_json:
        print("No target has been removed.")


def _mention_removed(target: Target, removed: dict[str, Removed]) -> None:
    """Tell whether a new target is one that was removed, or has only its name."""
    if back := removed.get(target.id):
        judgments = counted(back.judgments, "judgment")
        print(f"  You watched it before, so it is back as it was, with {judgments}.")
        print("  If you meant another of this name, remove it and add that with --different.")
        return
    for each in removed.values():
        if fold(each.target.name) == fold(target.name):
            command = f"citeworthy watch restore {quote(each.target.id)}"
            print(plain(f"  It starts afresh. For the one that you watched before: {command}"))


def _read_examples(workspace: Workspace, files: list[str] | None) -> list[str]:
    """The prose of each page or text, and each document of any other file."""
    texts = []
    for file in files or ():
        if "://" in file or Path(file).suffix.lower() in _PAGE_SUFFIXES:
            page = workspace.pages.read(file).page
            texts.append(" ".join([page.title, *(each.text for each in page.sentences)]))
        else:
            texts += (f"{d.title}\n{d.text}" for d in read_records(file, Document))
    return texts


def _names(target: Target, labels: dict[str, str]) -> str:
    name = labels.get(target.id, target.name)
    return f"{name} (also {'; '.join(target.aliases)})" if target.aliases else name


def _confirm(verb: str, target: Target, workspace: Workspace) -> None:
    waiting = counted(workspace.unjudged().get(target.id, 0), "candidate")
    names = _names(target, workspace.labels())
    print(plain(f"{verb} {names} as {target.id}: {waiting} in the inbox."))
    if target.query:
        role = (
            "It is a topic with the query"
            if target.kind == "topic"
            else "It is narrowed by the query"
        )
        print(plain(f"  {role}: {' '.join(target.query.split())}"))
    if target.id in workspace.pages.targets():
        pages.describe(workspace.pages.status(target.id))
        if workspace.pages.verdicts.needs_contact(target.id):
            print(f"  {pages.NO_VERDICTS}")
