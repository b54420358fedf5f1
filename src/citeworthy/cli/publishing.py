"""`citeworthy learn`, `export` and `digest`."""

import sys
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from citeworthy import CiteworthyError, Grade, InputError
from citeworthy.cli.options import Db, Json, open_workspace
from citeworthy.cli.output import write_bytes
from citeworthy.cli.terminal import counted, plain, print_json, warn
from citeworthy.publishing.digests import shown
from citeworthy.publishing.formats import FORMATS, format_for
from citeworthy.publishing.results import Digest, Learned, Schedule
from citeworthy.sources.times import parse_time

app = typer.Typer()

_FORMATS = ", ".join(FORMATS)
_OnlyTarget = Annotated[str | None, typer.Argument(metavar="TARGET", help="Only this target.")]
_AtLeast = Annotated[Grade, typer.Option(help="The lowest grade to give.", case_sensitive=False)]
_Cited = Annotated[
    bool, typer.Option("--cited/--suggested", help="What you judged, or the best of the inbox.")
]
_Limit = Annotated[int, typer.Option("--limit", "-n", min=1, help="The most in one digest.")]
_Smtp = Annotated[
    str, typer.Option(help="The mail server, as smtp://user@host:587. Default: $CITEWORTHY_SMTP.")
]
_Sender = Annotated[str, typer.Option("--from", help="Default: $CITEWORTHY_SMTP_FROM.")]


@app.command()
def learn(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    target: Annotated[str | None, typer.Option(help="Every link is cited for this.")] = None,
    date: Annotated[str | None, typer.Option(help="When all of it was published.")] = None,
    silence: Annotated[
        bool, typer.Option(help="Learn the candidates that it left out as misses.")
    ] = True,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Learn from what you have published: Markdown, HTML, wikitext or a feed.

    Each link to a kept document becomes a vital judgment, dated by the publication.

    Example: citeworthy learn newsletter/ Ada_Lovelace.wiki
    """
    with open_workspace(context, db) as workspace:
        learned = workspace.publishing.learn(
            *paths, target=target, date=_time(date), silence=silence, dry_run=dry_run
        )
    if as_json:
        print_json(learned)
    else:
        _show_learned(learned, dry_run=dry_run)


@app.command()
def export(
    context: typer.Context,
    target: _OnlyTarget = None,
    format: Annotated[
        str | None,
        typer.Option("--format", "-f", help=f"{_FORMATS}. Default: by the ending of --out."),
    ] = None,
    cited: _Cited = True,
    at_least: _AtLeast = "useful",
    since: Annotated[str | None, typer.Option(help="Only from this date on.")] = None,
    limit: Annotated[
        int | None, typer.Option("--limit", "-n", min=1, help="Default: all, or 50 suggestions.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The file. Default: standard output.")
    ] = None,
    db: Db = None,
) -> None:
    """Give the cited or suggested documents as references, a table or a feed.

    Example: citeworthy export "Ada Lovelace" --format wikitext
    """
    with open_workspace(context, db) as workspace:
        result = workspace.publishing.export(
            format or format_for(out).name,
            target=target,
            which="cited" if cited else "suggested",
            at_least=at_least,
            since=_time(since),
            limit=limit,
        )
    write_bytes([result.content], out, [workspace.path])
    if not result.count:
        warn("Nothing is cited; try --suggested." if cited else "Nothing is suggested.")
    elif out:
        warn(f"Wrote {counted(result.count, 'document')} to {out}.")


@app.command()
def digest(
    context: typer.Context,
    target: _OnlyTarget = None,
    to: Annotated[
        list[str] | None,
        typer.Option(
            help="A mail address or a webhook; may be repeated. Default: standard output."
        ),
    ] = None,
    every: Annotated[
        str | None,
        typer.Option(help="Have `serve` send it: hourly, daily, weekly, a weekday, 6h, 2d..."),
    ] = None,
    at: Annotated[str | None, typer.Option(help="With --every: the time of day.")] = None,
    format: Annotated[
        str, typer.Option("--format", "-f", help=f"For standard output: {_FORMATS}.")
    ] = "markdown",
    cited: _Cited = False,
    at_least: _AtLeast = "useful",
    limit: _Limit = 50,
    smtp: _Smtp = "",
    sender: _Sender = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show it; it stays new.")] = False,
    db: Db = None,
) -> None:
    """Give what is new since the last digest: here, by mail or to a webhook; now or regularly.

    Example: citeworthy digest --to me@example.org --every daily --at 07:30
    """
    if (at and not every) or (every and (dry_run or not to)):
        raise InputError("--at needs --every, which needs --to and does not go with --dry-run")
    choice: dict[str, Any] = {"target": target, "at_least": at_least, "limit": limit}
    choice["which"] = "cited" if cited else "suggested"
    failed = False
    with open_workspace(context, db) as workspace:
        digests = workspace.publishing.digests
        for place in to or [""]:
            try:
                if every:
                    added = digests.add(
                        place, every=every, at=at, smtp=smtp, sender=sender, **choice
                    )
                    print(f"{_describe(added)}\nIt is sent while `citeworthy serve` runs.")
                elif dry_run:
                    result = digests.preview(to=place, format=format, **choice)
                    print(
                        result.text if result.count else "Nothing is new.",
                        end="\n" * (not result.count),
                    )
                elif place:
                    print(
                        _sent(digests.send(place, smtp=smtp, sender=sender, **choice), shown(place))
                    )
                elif not digests.write(_print_at_once, format=format, **choice).count:
                    warn("Nothing is new since the last digest.")
            except CiteworthyError as error:
                warn(f"error: {error}")
                failed = True
    raise typer.Exit(failed)


schedules = typer.Typer(no_args_is_help=True, help="The digests that are sent regularly.")
app.add_typer(schedules, name="schedule")


@schedules.command("list")
def list_schedules(context: typer.Context, as_json: Json = False, db: Db = None) -> None:
    """Show the regular digests, when each is due, and its last error."""
    with open_workspace(context, db) as workspace:
        found = workspace.publishing.digests.schedules()
    for each in found:
        print_json(each) if as_json else print(_describe(each))
    if not found and not as_json:
        print("None yet. Add one: citeworthy digest --to ADDRESS --every daily")


@schedules.command()
def remove(
    context: typer.Context,
    number: Annotated[int, typer.Argument(metavar="NUMBER", help="As `schedule list` shows it.")],
    db: Db = None,
) -> None:
    """Stop a regular digest."""
    with open_workspace(context, db) as workspace:
        print(plain(f"Stopped the digest to {workspace.publishing.digests.remove(number).to}."))


@schedules.command()
def run(context: typer.Context, db: Db = None) -> None:
    """Send the regular digests that are due, as `serve` does. Meant for cron."""
    with open_workspace(context, db) as workspace:
        results = workspace.publishing.digests.send_due()
    for schedule, result in results:
        if result is None:
            warn(f"error: the digest to {schedule.to} failed: {schedule.error}")
        elif result.count:
            print(_sent(result, schedule.to))
    raise typer.Exit(any(result is None for _, result in results))


def _time(text: str | None) -> datetime | None:
    try:
        return None if text is None else parse_time(text)
    except ValueError:
        raise InputError(f"cannot read the date {text!r}: write it as YYYY-MM-DD") from None


def _print_at_once(content: bytes) -> None:
    # A full disk or a closed pipe must show before the documents count as sent.
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


def _sent(result: Digest, to: str) -> str:
    if not result.count:
        return plain(f"Nothing is new for {to}, so nothing was sent.")
    more = f"; {result.more:,} more did not fit" * bool(result.more)
    return plain(f"Sent {counted(result.count, 'document')} to {to}{more}.")


def _describe(schedule: Schedule) -> str:
    what = f"{schedule.which} for {schedule.target or 'all targets'}"
    due = f"next {schedule.due.astimezone():%Y-%m-%d %H:%M}"
    error = schedule.error and f"failing: {schedule.error}"
    facts = filter(None, (schedule.to, what, schedule.every, due, error))
    return plain(f"{schedule.number}. {' · '.join(facts)}")


def _show_learned(learned: Learned, *, dry_run: bool) -> None:
    for each in learned.placed:
        if each.outcome == "new":
            print(plain(f"{each.time:%Y-%m-%d}  {each.target}  {each.url}  ({each.why})"))
    groups: dict[tuple[str, str], list[str]] = {}
    for link in learned.unplaced:
        groups.setdefault((link.publication, link.cause), []).append(link.url)
    for (publication, cause), urls in groups.items():
        print(plain(f"Not placed, in {publication}: {cause}"))
        print(*(f"  {plain(url)}" for url in urls), sep="\n")
    outcomes = Counter(each.outcome for each in learned.placed)
    counts = (
        (outcomes["known"], "already cited"),
        (outcomes["overruled"], "left as you judged them later"),
        (len(learned.unplaced), "not placed"),
    )
    print(
        f"Read {counted(learned.links, 'link')} in {counted(learned.publications, 'publication')}:",
        f"{counted(learned.added, 'judgment')} {'would be' if dry_run else 'newly'} made"
        + "".join(f", {number:,} {words}" for number, words in counts if number)
        + ".",
    )
    if learned.passed_over:
        print(f"Left out, and so learned as misses: {counted(learned.passed_over, 'candidate')}.")
    for note in learned.notes:
        warn(f"note: {note}")
