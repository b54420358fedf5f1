"""The commands of `citeworthy watch` that build, show and change a profile."""

import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from citeworthy import CiteworthyError, InputError, Problem, Target, Workspace
from citeworthy.cli.options import Db, Json, TargetName, given_time, open_workspace
from citeworthy.cli.terminal import counted, plain, print_json, reporting, warn
from citeworthy.formats.wiki.lists import read_titles
from citeworthy.model.profiles import AmbiguousError
from citeworthy.text.folding import fold

app = typer.Typer()

Names = Annotated[list[str], typer.Argument(metavar="NAME", help="Quote one that has spaces.")]
Sure = Annotated[bool, typer.Option("--sure", help="As an alias, not as a weak name.")]
Language = Annotated[
    str | None, typer.Option("--language", "--lang", help="Wikipedia's edition. Default: en.")
]
AsOf = Annotated[str | None, typer.Option(metavar="DATE", help="Read the article as it was then.")]
Dumps = Annotated[
    list[Path] | None,
    typer.Option("--dump", metavar="FILE", help="Read this XML dump. Repeat for more parts."),
]
Contact = Annotated[
    str | None, typer.Option(help="Your email or web address, for Wikimedia. It is remembered.")
]
QueryOption = Annotated[
    str | None,
    typer.Option(help="What finds a topic, or narrows an entity: 'battery AND recycl* -bin'."),
]
_RELATIONS_SHOWN = 12


@app.command()
def show(context: typer.Context, target: TargetName, as_json: Json = False, db: Db = None) -> None:
    """Print a target's names, relations and reference text, or a topic's related terms."""
    with open_workspace(context, db) as workspace:
        profile = workspace.profiles.show(target)
    if as_json:
        print_json(profile)
        return
    found, origin = profile.target, profile.origin
    print(plain(f"{found.name} ({found.id}, {found.kind})"))
    _row("Description", found.description[:1_000])
    _row("Page", found.url)
    if origin:
        when = f" as of {origin.as_of:%Y-%m-%d}" if origin.as_of else ""
        _row("Built from", f"{origin.title} ({origin.language}){when}")
    _row("Query", " ".join(found.query.split()))
    _row("Words" if found.kind == "topic" else "Sure names", "; ".join(found.names))
    if found.kind == "topic":
        _row("Related", "; ".join(profile.related_terms) or "none learned yet")
        _row("Examples", counted(len(found.articles), "text") if found.articles else "")
    _row("Weak names", "; ".join(found.variants))
    _row("Guessed", "; ".join(profile.guessed))
    _row("Banned", "; ".join(found.banned))
    _row("Mutual", _some(found.relations.mutual))
    _row("Outgoing", _some(found.relations.outgoing))
    _row("Incoming", _some(found.relations.incoming))
    if words := found.reference.split():
        _row("Reference", f"{counted(len(words), 'word')}: {' '.join(words[:30])[:240]}…")


@app.command()
def variant(
    context: typer.Context, target: TargetName, names: Names, sure: Sure = False, db: Db = None
) -> None:
    """Match more names for a target, as weak evidence.

    Example: citeworthy watch variant ada-lovelace "Enchantress of Numbers"
    """
    with open_workspace(context, db) as workspace, reporting() as reporter:
        edited = workspace.profiles.add_variant(
            target, *names, sure=sure, on_progress=reporter.advance
        )
        reporter.clear()
        _changed("Added", names, edited, workspace)


@app.command()
def ban(context: typer.Context, target: TargetName, names: Names, db: Db = None) -> None:
    """Never match or guess some names for a target, or drop a topic's related terms.

    Example: citeworthy watch ban ada-lovelace Lovelace
    """
    with open_workspace(context, db) as workspace, reporting() as reporter:
        profile = workspace.profiles.show(target)
        matched = {fold(name) for name in (*profile.names, *profile.related_terms)}
        edited = workspace.profiles.ban(target, *names, on_progress=reporter.advance)
        reporter.clear()
        for name in names:
            if fold(name) not in matched:
                warn(f"note: {name!r} was not among its names or terms; see citeworthy watch show")
        _changed("Banned", names, edited, workspace)


@app.command()
def unban(context: typer.Context, target: TargetName, names: Names, db: Db = None) -> None:
    """Lift the ban on some names."""
    with open_workspace(context, db) as workspace, reporting() as reporter:
        edited = workspace.profiles.unban(target, *names, on_progress=reporter.advance)
        reporter.clear()
        _changed("Unbanned", names, edited, workspace)


@app.command()
def preview(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="The name to try.")] = "",
    query: QueryOption = None,
    target: Annotated[str | None, typer.Option(help="Tell what it adds to this target.")] = None,
    sure: Sure = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show what a name or query would match among the latest documents.

    Example: citeworthy watch preview Ada --target ada-lovelace
    """
    if query is not None and name and target:
        raise InputError("--query narrows either NAME or --target, not both")
    if query is None and not name:
        raise InputError("give a name to try, or --query")
    with open_workspace(context, db) as workspace:
        if query is None:
            tried = workspace.profiles.preview(name, target, sure=sure)
        else:
            tried = workspace.profiles.preview_query(query, target, name=name)
    if as_json:
        print_json(tried)
        return
    new = f"; {tried.new:,} of them would be new to {target}" if target and tried.matched else ""
    tried_as = f"{name} with {query}" if name and query else tried.name
    latest = counted(tried.searched, "document")
    print(plain(f"{tried_as} matches {tried.matched:,} of the latest {latest}{new}."))
    for example in tried.examples:
        found = example.passage
        print(
            plain(f"  {example.document.time:%Y-%m-%d}  {found.before}[{found.match}]{found.after}")
        )


@app.command()
def refresh(
    context: typer.Context,
    target: TargetName,
    article: Annotated[str | None, typer.Option(help="Its title or address, if new.")] = None,
    language: Language = None,
    as_of: AsOf = None,
    dumps: Dumps = None,
    contact: Contact = None,
    db: Db = None,
) -> None:
    """Build a target's profile from Wikipedia anew. Your own names and bans stay."""
    with open_workspace(context, db) as workspace, reporting() as reporter:
        workspace.target(target)
        settle_contact(workspace, contact, is_needed=not dumps)
        with listing_choices():
            refreshed = workspace.profiles.refresh(
                target,
                article,
                language=language,
                as_of=given_time("--as-of", as_of),
                dumps=dumps or (),
                on_problem=reporter.problem,
                on_progress=reporter.advance,
            )
        reporter.clear()
        print(plain(f"Refreshed {refreshed.id}."))
        summarise(refreshed)


@app.command("add-list")
def add_list(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="One article's title or address on each line.")],
    language: Language = None,
    as_of: AsOf = None,
    dumps: Dumps = None,
    contact: Contact = None,
    db: Db = None,
) -> None:
    """Watch many entities from Wikipedia, or from a dump in one go.

    Example: citeworthy watch add-list people.txt --dump enwiki-pages-articles.xml.bz2
    """
    listed = read_titles(file)
    with open_workspace(context, db, create=True) as workspace, reporting() as reporter:
        settle_contact(workspace, contact, is_needed=not dumps)

        def tell(index: int, error: CiteworthyError) -> None:
            reporter.problem(Problem(str(file), listed[index][0], str(error)))

        ids = workspace.profiles.watch_all(
            [title for _, title in listed],
            language=language or "en",
            as_of=given_time("--as-of", as_of),
            dumps=dumps or (),
            on_failure=tell,
            on_problem=reporter.problem,
            on_progress=reporter.advance,
        )
        reporter.clear()
        print(f"Watching {counted(len(ids), 'target')} from {counted(len(listed), 'title')}.")


@app.command()
def services(
    context: typer.Context,
    contact: Contact = None,
    wikipedia: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The api.php of Wikipedia, or of another wiki."),
    ] = None,
    wikidata: Annotated[
        str | None, typer.Option(metavar="URL", help="The api.php of Wikidata.")
    ] = None,
    bluesky: Annotated[str | None, typer.Option(metavar="URL", help="Bluesky's AppView.")] = None,
    mastodon: Annotated[
        str | None, typer.Option(metavar="URL", help="A Mastodon account's server.")
    ] = None,
    db: Db = None,
) -> None:
    """Show or change your contact and the services' addresses. "" restores a default.

    Example: citeworthy watch services --wikipedia https://wiki.example.org/w/api.php
    """
    changes = {"contact": contact, "wikipedia": wikipedia, "wikidata": wikidata}
    changes |= {"bluesky": bluesky, "mastodon": mastodon}
    with open_workspace(context, db, create=any(changes.values())) as workspace:
        now = workspace.profiles.configure(**changes)
    for name, value in msgspec.structs.asdict(now).items():
        print(plain(f"{name:<10} {value or '(not given)'}"))


def settle_contact(workspace: Workspace, contact: str | None, *, is_needed: bool) -> None:
    """Remember a given contact. Ask for one if there is none and someone is there to answer."""
    known = workspace.profiles.configure(contact=contact).contact
    if is_needed and not known and sys.stdin.isatty():
        warn("Wikimedia asks for a way to reach whoever reads from it. Nobody else is sent it.")
        workspace.profiles.configure(contact=typer.prompt("Your email or web address", err=True))


@contextmanager
def listing_choices() -> Iterator[None]:
    """Show all the pages that a name may mean, one on each line."""
    try:
        yield
    except AmbiguousError as error:
        for choice in error.choices:
            warn(f"  {choice.title}{': ' * bool(choice.description)}{choice.description}")
        raise InputError(f"{error.cause}; give the title of the one you mean") from None


def summarise(target: Target) -> None:
    """Enough of a new profile to see that it is the right entity."""
    relations = sum(map(len, msgspec.structs.astuple(target.relations)))
    if target.description:
        print(plain(f"  {target.description[:300]}"))
    names = f"{counted(len(target.names), 'sure name')}, {len(target.variants)} weak"
    print(plain(f"  {names}, {counted(relations, 'relation')}: citeworthy watch show {target.id}"))


def _changed(verb: str, names: Sequence[str], target: Target, workspace: Workspace) -> None:
    waiting = counted(workspace.unjudged().get(target.id, 0), "candidate")
    print(plain(f"{verb} {'; '.join(names)} for {target.id}: {waiting} in the inbox."))


def _row(label: str, text: str) -> None:
    lines = textwrap.wrap(plain(text), 86, break_long_words=False, break_on_hyphens=False)
    for place, line in enumerate(lines):
        print(f"{'' if place else label:<12} {line}")


def _some(names: Sequence[str]) -> str:
    more = len(names) - _RELATIONS_SHOWN
    return "; ".join(names[:_RELATIONS_SHOWN]) + f"; and {more} more" * (more > 0)
