"""`citeworthy source` and `follow`."""

import signal
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Event
from typing import Annotated

import typer

from citeworthy import InputError, SourceCheck, SourceOptions, SourceStatus, check_source
from citeworthy.cli import verdicts
from citeworthy.cli.options import Db, Json, open_workspace
from citeworthy.cli.terminal import counted, plain, print_json, reporting, warn

app = typer.Typer()
sources = typer.Typer(no_args_is_help=True, help="Add, check, list, pause or remove live sources.")
app.add_typer(sources, name="source")
sources.add_typer(verdicts.app)

SourceName = Annotated[str, typer.Argument(metavar="SOURCE", help="Its number, name or address.")]
_SOURCE = "A site or a feed; bluesky, mastodon or x; or '#tag@server'."
_WHAT = "A site, a feed or an OPML file; bluesky, mastodon or x; or '#tag@server'."
_EXCERPT = 160

FullText = Annotated[
    bool, typer.Option(help="Feed: fetch the article where there is only a summary.")
]
LocalLinks = Annotated[
    bool, typer.Option("--local-links", help="Feed: fetch articles from its own local host.")
]
Server = Annotated[
    str, typer.Option(help="The Mastodon server, or another address for Jetstream or X.")
]
Accounts = Annotated[
    list[str] | None,
    typer.Option("--account", help="Bluesky: only this handle or DID. Repeat for more."),
]
AppView = Annotated[str, typer.Option(help="Bluesky: where to look up profiles.")]
Tag = Annotated[str, typer.Option(help="Mastodon: a hashtag's timeline.")]
ListId = Annotated[str, typer.Option("--list", help="Mastodon: the id of your list.")]
Local = Annotated[bool, typer.Option("--local", help="Mastodon: only the server's own users.")]
Query = Annotated[str, typer.Option(help="X: what to search for.")]
TokenEnv = Annotated[
    str, typer.Option(metavar="VARIABLE", help="The variable that holds your token.")
]
TokenFile = Annotated[
    str, typer.Option(metavar="FILE", help="A file, for you alone, that holds your token.")
]


@sources.command()
def add(
    context: typer.Context,
    address: Annotated[str, typer.Argument(help=_WHAT)],
    name: Annotated[str, typer.Option(help="What to call it.")] = "",
    every: Annotated[
        float | None, typer.Option(metavar="MINUTES", help="How often to poll.")
    ] = None,
    full_text: FullText = True,
    local_links: LocalLinks = False,
    server: Server = "",
    accounts: Accounts = None,
    appview: AppView = "",
    tag: Tag = "",
    list_id: ListId = "",
    local: Local = False,
    query: Query = "",
    cap: Annotated[
        float | None, typer.Option(metavar="DOLLARS", help="X: the most to spend in a month.")
    ] = None,
    learn: Annotated[
        bool, typer.Option("--learn", help="X: learn from its posts. Its terms restrict that.")
    ] = False,
    token_env: TokenEnv = "",
    token_file: TokenFile = "",
    db: Db = None,
) -> None:
    """Add a live source, or give one that you have other options.

    Example: citeworthy source add https://example.org
    """
    options = SourceOptions(
        every=every,
        full_text=full_text,
        local_links=local_links,
        server=server,
        appview=appview,
        accounts=tuple(accounts or ()),
        tag=tag,
        list=list_id,
        local=local,
        query=query,
        cap=cap,
        learn=learn,
        token_env=token_env,
        token_file=token_file,
    )
    is_service = "://" in address or address.lower() in ("bluesky", "mastodon", "x")
    with open_workspace(context, db, create=True) as workspace:
        if not is_service and (address.lower().endswith(".opml") or Path(address).is_file()):
            listed = workspace.sources.import_opml(Path(address).read_bytes(), options=options)
            for entry in listed.left_out:
                warn(f"warning: left out {entry}")
            print(plain(f"Added {counted(len(listed.added), 'new feed')} from {address}."))
            return
        source = workspace.sources.add(address, name=name, options=options)
        [status] = [
            each for each in workspace.sources.list(counts=False) if each.source.id == source.id
        ]
    print(plain(f"Source {source.id} is {source.name}, at {source.address}"))
    if status.error:
        warn(f"warning: {status.error}. It will be tried again.")


@sources.command()
def check(
    address: Annotated[str, typer.Argument(help=_SOURCE)],
    limit: Annotated[int, typer.Option(help="How many documents to read.")] = 5,
    full_text: FullText = True,
    local_links: LocalLinks = False,
    server: Server = "",
    accounts: Accounts = None,
    appview: AppView = "",
    tag: Tag = "",
    list_id: ListId = "",
    local: Local = False,
    query: Query = "",
    token_env: TokenEnv = "",
    token_file: TokenFile = "",
    as_json: Json = False,
    db: Annotated[Path | None, typer.Option(hidden=True)] = None,
) -> None:
    """Show what would be read from a source, and why. Nothing is stored.

    The output holds no password or key, so it can go into a bug report. X charges up to $0.15.

    Example: citeworthy source check https://example.org
    """
    options = SourceOptions(
        full_text=full_text,
        local_links=local_links,
        server=server,
        appview=appview,
        accounts=tuple(accounts or ()),
        tag=tag,
        list=list_id,
        local=local,
        query=query,
        token_env=token_env,
        token_file=token_file,
    )
    checked = check_source(address, options=options, limit=limit)
    if as_json:
        print_json(checked)
        return
    for line in _describe_check(checked):
        print(plain(line))


@sources.command("list")
def list_sources(context: typer.Context, as_json: Json = False, db: Db = None) -> None:
    """List the sources, with their health and how much of each gets cited."""
    with open_workspace(context, db) as workspace:
        statuses = workspace.sources.list()
    for status in statuses:
        if as_json:
            print_json(status)
            continue
        cited = f"{status.cited:,} cited ({status.cited_share:.1%})"
        brought = f"{counted(status.documents, 'document')}, {status.candidates:,} matched, {cited}"
        first, *more = describe_source(status)
        for line in (first, f"     {status.source.address}", f"     {brought}", *more):
            print(plain(line))
    if not statuses and not as_json:
        print("There are no sources yet. Try: citeworthy source add https://example.org")


@sources.command()
def remove(context: typer.Context, source: SourceName, db: Db = None) -> None:
    """Remove a source. Its documents are kept."""
    with open_workspace(context, db) as workspace:
        print(plain(f"Removed {workspace.sources.remove(source).name}. Its documents are kept."))


@sources.command()
def pause(context: typer.Context, source: SourceName, db: Db = None) -> None:
    """Stop reading a source for now."""
    with open_workspace(context, db) as workspace:
        print(plain(f"Paused {workspace.sources.pause(source).name}."))


@sources.command()
def resume(context: typer.Context, source: SourceName, db: Db = None) -> None:
    """Read a paused source again, from where it stood."""
    with open_workspace(context, db) as workspace:
        print(plain(f"Resumed {workspace.sources.resume(source).name}."))


@app.command()
def follow(
    context: typer.Context,
    once: Annotated[bool, typer.Option("--once", help="Catch up and end, as for cron.")] = False,
    db: Db = None,
) -> None:
    """Read the live sources, and your pages, until stopped with Ctrl-C.

    With --once, the exit status is 1 if a source is failing.
    """
    stop = Event()
    with open_workspace(context, db) as workspace:
        if not (workspace.sources.list(counts=False) or workspace.pages.targets()):
            raise InputError("there are no sources yet; see citeworthy source add --help")
        workspace.upkeep.rebuild_if_due()
        usual = signal.signal(signal.SIGTERM, lambda *_: stop.set())
        interrupt = signal.signal(signal.SIGINT, lambda *_: _wind_down(stop))
        try:
            with reporting() as reporter:
                followed = workspace.sources.follow(
                    stop, once=once, on_message=warn, on_progress=reporter.advance
                )
        finally:
            signal.signal(signal.SIGTERM, usual)
            signal.signal(signal.SIGINT, interrupt)
    new = counted(followed.documents, "new document")
    print(f"{new}, {followed.revised:,} edited, {followed.deleted:,} deleted.")
    if once and followed.failing:
        warn(f"error: {counted(len(followed.failing), 'source')} failing; see citeworthy status")
        raise typer.Exit(1)


def describe_source(status: SourceStatus) -> Sequence[str]:
    """A line for a source's health, and one each for its error and its notice."""
    last = f"{status.last_success:%Y-%m-%d %H:%M} UTC" if status.last_success else "never"
    return [
        f"{status.source.id:>3}  {status.source.name}: {status.state}, last success {last}",
        *[f"     cause: {status.error}"] * bool(status.error),
        *[f"     note: {status.notice}"] * bool(status.notice),
    ]


def _describe_check(checked: SourceCheck) -> Iterator[str]:
    source = checked.source
    pace = "as it streams" if checked.every is None else f"every {counted(checked.every, 'minute')}"
    yield f"{source.name}, at {source.address}, would be read {pace}."
    if checked.notice:
        yield f"note: {checked.notice}"
    for each in checked.documents:
        document = each.document
        text = " ".join(document.text[:2_000].split())
        date = f"{document.time:%Y-%m-%d %H:%M} UTC"
        yield ""
        yield document.title or "(no title)"
        yield f"  link:   {document.url or 'none'}"
        yield f"  date:   {'none given, so its first sight' if document.undated else date}"
        yield f"  author: {document.author or 'none given'}"
        yield f"  text:   {counted(len(document.text), 'character')}, {each.text_from}"
        if text:
            yield f"          {text[:_EXCERPT]}{'…' * (len(text) > _EXCERPT)}"
    yield ""
    yield f"{counted(len(checked.documents), 'document')} read. Nothing was stored."


def _wind_down(stop: Event) -> None:
    """The first Ctrl-C finishes the batch in hand; a second does not wait."""
    if stop.is_set():
        raise KeyboardInterrupt
    stop.set()
