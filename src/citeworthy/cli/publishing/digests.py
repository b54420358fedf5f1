"""`citeworthy digest` and `schedule`."""

import sys
from typing import Annotated, Any

import typer

from citeworthy import CiteworthyError, InputError
from citeworthy.cli.options import Db, Json, OnlyTarget, open_workspace
from citeworthy.cli.publishing.exports import FORMAT_NAMES, AtLeast, Cited
from citeworthy.cli.terminal import counted, plain, print_json, warn
from citeworthy.model.publishing import Digest, Schedule
from citeworthy.workspace.publishing.digests import shown

app = typer.Typer()

_Limit = Annotated[int, typer.Option("--limit", "-n", min=1, help="The most in one digest.")]
_Smtp = Annotated[
    str, typer.Option(help="The mail server, as smtp://user@host:587. Default: $CITEWORTHY_SMTP.")
]
_Sender = Annotated[str, typer.Option("--from", help="Default: $CITEWORTHY_SMTP_FROM.")]


@app.command()
def digest(
    context: typer.Context,
    target: OnlyTarget = None,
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
        str, typer.Option("--format", "-f", help=f"For standard output: {FORMAT_NAMES}.")
    ] = "markdown",
    cited: Cited = False,
    at_least: AtLeast = "useful",
    limit: _Limit = 50,
    smtp: _Smtp = "",
    sender: _Sender = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show it; it stays new.")] = False,
    db: Db = None,
) -> None:
    """Print, mail or post what is new, now or regularly.

    Example: citeworthy digest --to me@example.org --every daily --at 07:30
    """
    if at and not every:
        raise InputError("--at goes with --every")
    if every and (dry_run or not to):
        raise InputError("--every needs --to, and does not go with --dry-run")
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
                    print(result.text if result.count else "Nothing is new.\n", end="")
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
    """Show each regular digest, when it is due, and its last error."""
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
    """Send the digests that are due, as `serve` does. For cron."""
    with open_workspace(context, db) as workspace:
        results = workspace.publishing.digests.send_due()
    for schedule, result in results:
        if result is None:
            warn(f"error: the digest to {schedule.to} failed: {schedule.error}")
        elif result.count:
            print(_sent(result, schedule.to))
    raise typer.Exit(any(result is None for _, result in results))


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
