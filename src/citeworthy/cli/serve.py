"""The commands that open the desk."""

import os
import signal
import sys
import webbrowser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TYPE_CHECKING, Annotated

import typer

from citeworthy import InputError, Workspace
from citeworthy.cli.options import Db, open_workspace
from citeworthy.connectors.http.tokens import load_token
from citeworthy.model.editors import SESSION_HOURS
from citeworthy.sample.demo import copy_sample, load_demo
from citeworthy.web.access import Access

if TYPE_CHECKING:
    from citeworthy.web.server import DeskServer

app = typer.Typer()

Port = Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 takes any free one.")]
Open = Annotated[bool, typer.Option("--open/--no-open", help="Open the desk in your browser.")]


@app.command()
def serve(
    context: typer.Context,
    port: Port = 8642,
    host: Annotated[str, typer.Option(help="The interface to listen on.")] = "127.0.0.1",
    url: Annotated[str, typer.Option(help="The desk's address behind a reverse proxy.")] = "",
    trusted_proxy: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="The proxy's address or network. Can be repeated."),
    ] = None,
    user_header: Annotated[
        str, typer.Option(metavar="HEADER", help="Take the editor's name from the proxy's header.")
    ] = "",
    session_hours: Annotated[float, typer.Option(help="How long a sign-in lasts.")] = SESSION_HOURS,
    editor: Annotated[
        str, typer.Option(envvar="CITEWORTHY_EDITOR", help="Your name, at a desk with no login.")
    ] = "",
    in_browser: Open = True,
    db: Db = None,
) -> None:
    """Follow the sources, send the digests, and serve the desk.

    With --host or --url it needs a login: named editors (`editor add`), --user-header, or a shared
    password in $CITEWORTHY_PASSWORD or in a private file that $CITEWORTHY_PASSWORD_FILE names.

    Example: citeworthy serve --port 8000
    """
    from citeworthy.web.server import DeskServer

    access = Access(
        host,
        url,
        load_token("CITEWORTHY_PASSWORD"),
        proxies=trusted_proxy or (),
        user_header=user_header,
        session_hours=session_hours,
        editor=editor,
    )
    with open_workspace(context, db, create=True) as workspace:
        path = workspace.path
    _run(DeskServer(path, access, port), in_browser)


@app.command()
def demo(
    context: typer.Context,
    port: Port = 0,
    in_browser: Open = True,
    db: Annotated[Path | None, typer.Option(help="Keep the sample in this new workspace.")] = None,
    copy_to: Annotated[
        Path | None, typer.Option(help="Only copy the sample's files to this new folder.")
    ] = None,
) -> None:
    """Serve the desk on a small fictional sample. It stays off the network.

    Example: citeworthy demo --port 8000 --no-open
    """
    if copy_to:
        copy_sample(copy_to)
        print(f"The sample's files are in {copy_to}.")
        return
    from citeworthy.web.server import DeskServer

    kept = db or context.obj
    if kept and kept.exists():
        raise InputError(f"{kept} exists already, and the sample is not mixed into real work")
    with TemporaryDirectory() as scratch:
        path = kept or Path(scratch, "demo.db")
        server = DeskServer(path, Access(), port, is_demo=True)
        with Workspace(path) as workspace:
            load_demo(workspace)
        print("A fictional sample. Every name and event in it is invented.")
        _run(server, in_browser)


def _run(server: "DeskServer", in_browser: bool) -> None:
    # The server raises a signal again once it has stopped, and there is still tidying to do.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    print(f"The desk is at {server.url} (Ctrl+C stops it)", flush=True)
    if in_browser:
        Thread(target=_open, args=(server.url,), daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()


def _open(url: str) -> None:
    # With no window to open, Python would start a text browser over the desk's own terminal.
    if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
        webbrowser.open(url)
