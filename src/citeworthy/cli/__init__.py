"""The command line. Each command parses its arguments, calls the API and prints."""

import atexit
import gc
import io
import os
import sys
from copy import copy
from importlib.metadata import version
from typing import Annotated

import typer

from citeworthy import CiteworthyError
from citeworthy.cli import (
    editions,
    editors,
    files,
    inbox,
    kba,
    pages,
    publishing,
    replay,
    scan,
    serve,
    settings,
    sources,
    status,
    stories,
    study,
    tags,
    upkeep,
    watch,
)
from citeworthy.cli.options import Db
from citeworthy.cli.terminal import warn

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(watch.app, name="watch")
for area in (
    serve,
    sources,
    files,
    scan,
    inbox,
    editions,
    pages,
    stories,
    tags,
    publishing,
    status,
    settings,
    upkeep,
    replay,
    kba,
):
    app.add_typer(area.app)
app.add_typer(editors.app, name="editor")
app.add_typer(editors.tokens, name="token")
app.add_typer(study.app, name="study")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"citeworthy {version('citeworthy')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    db: Db = None,
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find the few articles and posts worth citing, and learn from your choices."""
    context.obj = db


def _app_for(command: str) -> typer.Typer:
    """The app with only the area that has a command. Typer would take 50 ms to build them all."""
    for group in app.registered_groups:
        own = group.typer_instance.registered_commands if group.typer_instance else []
        names = [each.name or each.callback.__name__ for each in own if each.callback]
        if not group.name and command in names:
            narrowed = copy(app)
            narrowed.registered_groups = [group]
            return narrowed
    return app


def main() -> None:
    """Run a command. A failure is one message and a non-zero exit status."""
    # The collector would go through all that is loaded for nothing: for each batch, and at the end.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        _app_for(sys.argv[1] if sys.argv[1:] else "")(prog_name="citeworthy")
    except (CiteworthyError, OSError) as error:
        hint = error.hint if isinstance(error, CiteworthyError) else ""
        warn(f"error: {error}" + f"; {hint}" * bool(hint))
        sys.exit(1)
    except Exception as error:
        if os.environ.get("CITEWORTHY_DEBUG"):
            raise
        warn(f"error: unexpected {error!r}; set CITEWORTHY_DEBUG=1 for the details")
        sys.exit(1)
