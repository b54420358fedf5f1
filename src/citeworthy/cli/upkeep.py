"""Looking after the workspace file."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from citeworthy import Workspace
from citeworthy.cli.options import Db, open_workspace, require_files
from citeworthy.cli.settings import describe_retention
from citeworthy.cli.terminal import counted, plain, reporting, warn

app = typer.Typer()

# As a Path, a folder would lose its closing slash.
Destination = Annotated[str, typer.Argument(help="A new file, or a folder to put one in.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]


@app.command()
def backup(
    context: typer.Context, path: Destination, overwrite: Overwrite = False, db: Db = None
) -> None:
    """Copy the workspace, even while it is in use.

    Example: citeworthy backup copy.db
    """
    with open_workspace(context, db) as workspace, _tidying_if_ended():
        print(plain(f"Copied to {workspace.upkeep.backup(path, overwrite=overwrite)}."))


@app.command()
def dump(
    context: typer.Context, path: Destination, overwrite: Overwrite = False, db: Db = None
) -> None:
    """Export the whole workspace as JSON Lines.

    Example: citeworthy dump everything.jsonl.gz
    """
    with open_workspace(context, db) as workspace, _tidying_if_ended():
        dumped = workspace.upkeep.dump(path, overwrite=overwrite)
    if dumped.webhooks:
        digests = counted(dumped.webhooks, "scheduled digest")
        warn(f"note: left out {digests} to webhooks, whose addresses are secret")
    if dumped.private_sources:
        sources = counted(dumped.private_sources, "source")
        warn(f"note: left out {sources} with a password or key in the address; a backup has all")
    print(plain(f"Wrote {dumped.path}."))


@app.command()
def restore(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(help="A file that backup or dump wrote.")],
    db: Db = None,
) -> None:
    """Fill a new workspace from a backup or a dump.

    Example: citeworthy restore everything.jsonl.gz --db new.db
    """
    require_files([path])
    with open_workspace(context, db, create=True) as workspace:
        with reporting() as reporter:
            workspace.upkeep.restore(path, on_progress=reporter.advance)
        print(f"Restored {_contents(workspace)}.")
        if names := [each.name for each in workspace.editors.list() if not each.has_password]:
            warn(
                f"No password is known for {', '.join(names)}. Set one with `editor password NAME`."
            )


@app.command()
def rebuild(context: typer.Context, db: Db = None) -> None:
    """Work out scores, models and indexes again."""
    with open_workspace(context, db) as workspace:
        with reporting() as reporter:
            workspace.upkeep.rebuild(on_progress=reporter.advance)
        print(f"Rebuilt from {_contents(workspace)}.")


@app.command()
def prune(
    context: typer.Context,
    shrink: Annotated[
        bool, typer.Option("--shrink", help="Also give the free space back to the disk.")
    ] = False,
    db: Db = None,
) -> None:
    """Delete old documents that matched nothing. Import, follow and serve do this too."""
    with open_workspace(context, db) as workspace:
        deleted = counted(workspace.upkeep.prune(), "document")
        if shrink:
            workspace.upkeep.shrink()
        kept = workspace.upkeep.keep_days(), workspace.upkeep.prune_imports()
        print(f"Deleted {deleted}. {describe_retention(*kept)}")


@contextmanager
def _tidying_if_ended() -> Iterator[None]:
    """SIGTERM would otherwise end the process before it has removed its draft."""
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


def _contents(workspace: Workspace) -> str:
    status = workspace.status()
    judgments = counted(sum(status.judged.values()), "judgment")
    return (
        f"{counted(status.documents, 'document')}, {counted(status.targets, 'target')}"
        f" and {judgments}"
    )
