"""`citeworthy watch`: the targets."""

from typing import Annotated

import typer

from citeworthy import InputError, Kind, Target, Workspace
from citeworthy.cli.options import Db, Json, TargetName, open_workspace
from citeworthy.cli.terminal import counted, plain, print_json, reporting

app = typer.Typer(no_args_is_help=True, help="Add, list, edit or remove what you watch.")

Aliases = Annotated[
    list[str] | None, typer.Option("--alias", help="Another name to match. Repeat for more.")
]
Description = Annotated[str | None, typer.Option(help="What it is, in a sentence or two.")]
Url = Annotated[str | None, typer.Option(help="The page that you keep up to date.")]
KIND = typer.Option(help="What sort of target it is.", case_sensitive=False)


@app.command()
def add(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="The name, as documents write it.")],
    aliases: Aliases = None,
    description: Description = None,
    url: Url = None,
    kind: Annotated[Kind, KIND] = "entity",
    id: Annotated[str | None, typer.Option(help="Default: made from the name.")] = None,
    db: Db = None,
) -> None:
    """Watch an entity or story, and match it against the documents you have.

    Example: citeworthy watch add "Ada Lovelace" --alias "Ada Byron"
    """
    with open_workspace(context, db, create=True) as workspace:
        with reporting() as reporter:
            target = workspace.watch(
                name,
                kind=kind,
                aliases=aliases or (),
                description=description or "",
                url=url or "",
                id=id,
                on_progress=reporter.advance,
            )
        _confirm("Watching", target, workspace)


@app.command("list")
def list_targets(context: typer.Context, as_json: Json = False, db: Db = None) -> None:
    """List the targets, each with its number of unjudged candidates."""
    with open_workspace(context, db) as workspace:
        targets, unjudged = workspace.targets(), workspace.unjudged()
    width = min(40, max((len(target.id) for target in targets), default=0))
    for target in targets:
        if as_json:
            print_json(target)
        else:
            waiting = f"{unjudged.get(target.id, 0):>6,} unjudged"
            print(plain(f"{target.id:<{width}}  {target.kind:<6} {waiting}  {_names(target)}"))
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
    kind: Annotated[Kind | None, KIND] = None,
    db: Db = None,
) -> None:
    """Change a target, and match it again.

    Example: citeworthy watch edit ada-lovelace --alias "Countess of Lovelace"
    """
    if all(given is None for given in (name, aliases, dropped, description, url, kind)):
        raise InputError("nothing to change: see citeworthy watch edit --help")
    with open_workspace(context, db) as workspace:
        with reporting() as reporter:
            edited = workspace.edit(
                target,
                name=name,
                kind=kind,
                add_aliases=aliases or (),
                remove_aliases=dropped or (),
                description=description,
                url=url,
                on_progress=reporter.advance,
            )
        _confirm("Now watching", edited, workspace)


@app.command()
def remove(context: typer.Context, target: TargetName, db: Db = None) -> None:
    """Stop watching a target. Its judgments are kept."""
    with open_workspace(context, db) as workspace:
        removed = workspace.unwatch(target)
    print(plain(f"No longer watching {removed.name} ({removed.id}). Its judgments are kept."))


def _names(target: Target) -> str:
    return f"{target.name} (also {'; '.join(target.aliases)})" if target.aliases else target.name


def _confirm(verb: str, target: Target, workspace: Workspace) -> None:
    waiting = counted(workspace.unjudged().get(target.id, 0), "candidate")
    print(plain(f"{verb} {_names(target)} as {target.id}: {waiting} in the inbox."))
