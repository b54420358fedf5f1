"""The commands for the editors who share a desk, and for their API tokens."""

import sys
from typing import Annotated

import typer

from citeworthy.cli.options import Db, Json, open_workspace
from citeworthy.cli.terminal import plain, print_json, warn

app = typer.Typer(no_args_is_help=True, help="Say who may sign in to the desk.")
tokens = typer.Typer(no_args_is_help=True, help="Let programs use the desk's API as an editor.")

Name = Annotated[str, typer.Argument(help="The editor's name.")]


@app.command()
def add(context: typer.Context, name: Name, db: Db = None) -> None:
    """Add an editor. From then on, everybody has to sign in to the desk.

    The password is asked for, or read from standard input.

    Example: citeworthy editor add "Ann Lee"
    """
    password = _new_password()
    with open_workspace(context, db, create=True) as workspace:
        is_first = not workspace.editors.any()
        editor = workspace.editors.add(name, password)
    print(f"Added {editor.name}." + " The desk now asks everybody to sign in." * is_first)


@app.command("list")
def list_editors(context: typer.Context, as_json: Json = False, db: Db = None) -> None:
    """List the editors."""
    with open_workspace(context, db) as workspace:
        editors = workspace.editors.list()
    for editor in editors:
        lacking = "" if editor.has_password else ", no password"
        line = f"{editor.name}  (added {editor.added:%Y-%m-%d}{lacking})"
        print_json(editor) if as_json else print(plain(line))
    if not (editors or as_json):
        print("There are no named editors. Add one with `editor add NAME`.")


@app.command()
def password(context: typer.Context, name: Name, db: Db = None) -> None:
    """Give an editor a new password, and sign them out everywhere.

    The password is asked for, or read from standard input.
    """
    with open_workspace(context, db) as workspace:
        name = workspace.editors.get(name).name
        workspace.editors.set_password(name, _new_password())
    print(f"{name} has a new password and feed key, and is signed out everywhere.")


@app.command()
def remove(context: typer.Context, name: Name, db: Db = None) -> None:
    """Remove an editor, with their sessions and tokens. Their judgments stay."""
    with open_workspace(context, db) as workspace:
        editor = workspace.editors.remove(name)
        was_last = not workspace.editors.any()
    print(f"Removed {editor.name}. Their judgments stay." + " No editor is left." * was_last)


@tokens.command("add")
def add_token(
    context: typer.Context,
    name: Name,
    label: Annotated[str, typer.Option(help="What it is for.")] = "",
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Make an API token for an editor, and print it this once.

    Example: citeworthy token add "Ann Lee" --label "wiki bot"
    """
    with open_workspace(context, db) as workspace:
        token = workspace.editors.add_token(name, label)
    print_json(token) if as_json else print(token.secret)
    warn(f"Token {token.id} acts as {token.editor}. Keep it now: it cannot be shown again.")


@tokens.command("list")
def list_tokens(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Only this editor's.")] = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """List the API tokens, without their secrets."""
    with open_workspace(context, db) as workspace:
        found = workspace.editors.tokens(name)
    for token in found:
        line = f"{token.id}  {token.editor}  {token.created:%Y-%m-%d}  {token.label}"
        print_json(token) if as_json else print(plain(line).rstrip())
    if not (found or as_json):
        print("There are no tokens.")


@tokens.command()
def revoke(
    context: typer.Context,
    id: Annotated[int, typer.Argument(help="The token's number in `token list`.")],
    db: Db = None,
) -> None:
    """End an API token at once."""
    with open_workspace(context, db) as workspace:
        token = workspace.editors.revoke_token(id)
    print(f"Revoked token {token.id} of {token.editor}.")


def _new_password() -> str:
    """Never an option, which the shell's history and the list of processes would show."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")
