"""The editor's commands: read the inbox and judge."""

import sys
from typing import Annotated

import typer

from citeworthy import Grade
from citeworthy.cli.options import (
    Db,
    Editor,
    Json,
    OnlyTarget,
    Since,
    TargetName,
    Until,
    given_end,
    given_time,
    open_workspace,
)
from citeworthy.cli.terminal import counted, plain, print_json

app = typer.Typer()

DocumentId = Annotated[
    str, typer.Argument(metavar="DOCUMENT", help="The document's id, as the inbox shows it.")
]


@app.command()
def inbox(
    context: typer.Context,
    target: OnlyTarget = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many to show.")] = 10,
    at_least: Annotated[
        Grade | None,
        typer.Option(
            help="The lowest grade to show: by default neutral, and in a search garbage.",
            case_sensitive=False,
        ),
    ] = None,
    search: Annotated[str, typer.Option(help='Words, "a phrase", a prefix* or a -word.')] = "",
    source: Annotated[str | None, typer.Option(help="Only this source.")] = None,
    lang: Annotated[str | None, typer.Option(help="Only this language, such as en.")] = None,
    since: Since = None,
    until: Until = None,
    backlog: Annotated[bool, typer.Option("--backlog", help="The old entries instead.")] = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show the recent unjudged candidates, best first, with reasons.

    Example: citeworthy inbox "Ada Lovelace" --at-least useful
    """
    at_least = at_least or ("garbage" if search.strip() else "neutral")
    with open_workspace(context, db) as workspace:
        entries = workspace.inbox(
            target,
            limit=limit,
            at_least=at_least,
            search=search,
            source=source,
            lang=lang,
            since=given_time("--since", since),
            until=given_end("--until", until),
            part="backlog" if backlog else "recent",
        )
        labels = workspace.labels()
    if as_json:
        for entry in entries:
            print_json(entry)
    elif entries:
        # Imported late: Rich takes a while to load.
        from citeworthy.cli.display import show_inbox

        show_inbox(entries, labels)
        print("To teach it: citeworthy judge TARGET DOCUMENT vital|useful|neutral|garbage")
    elif search or source or lang or since or until:
        print("Nothing in the inbox passes these filters.")
    elif backlog:
        print("The backlog is empty.")
    elif at_least not in ("garbage", "neutral"):
        print(f"Nothing in the inbox is graded {at_least} or above.")
    elif entries.backlog:
        print("Nothing recent to judge.")
    elif not entries.hidden:
        print("Nothing to judge. Add targets with `watch add`, and documents with `import`.")
    if entries.backlog:
        or_more = " or more" * (entries.backlog >= 10_000)
        print(
            f"Older, in the backlog: {entries.backlog:,}{or_more}. "
            "--backlog or a --search shows them, and `citeworthy dismiss` clears them.",
            file=sys.stderr if as_json else sys.stdout,
        )
    if entries.hidden:
        print(
            f"Hidden as being about something else: {entries.hidden:,}. "
            "A --search finds them, and --at-least garbage shows them.",
            file=sys.stderr if as_json else sys.stdout,
        )


@app.command()
def dismiss(
    context: typer.Context,
    target: OnlyTarget = None,
    before: Annotated[str | None, typer.Option(help="All from before this day instead.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Bring the last step's back.")] = False,
    db: Db = None,
) -> None:
    """Clear the inbox's backlog in one step. Nothing is deleted or learned.

    Example: citeworthy dismiss --before 2025-01-01
    """
    with open_workspace(context, db) as workspace:
        if undo:
            print(f"Brought back {counted(workspace.desk.undo_dismissal().documents, 'document')}.")
            return
        done = workspace.desk.dismiss(target, before=given_time("--before", before))
    print(f"Dismissed {counted(done.documents, 'document')}. To undo: citeworthy dismiss --undo")


@app.command()
def judge(
    context: typer.Context,
    target: TargetName,
    document: DocumentId,
    grade: Annotated[Grade, typer.Argument(metavar="GRADE", case_sensitive=False)],
    editor: Editor = "",
    db: Db = None,
) -> None:
    """Grade a document for a target. Judge again to change your mind.

    garbage: not about this target. neutral: mentions it, with nothing to cite. useful: citable
    background. vital: timely; the page should change.

    Example: citeworthy judge ada-lovelace 1042 vital
    """
    with open_workspace(context, db) as workspace:
        judgment = workspace.judge(target, document, grade, editor=editor)
    print(plain(f"Judged {judgment.document} as {judgment.grade} for {judgment.target}."))


@app.command()
def undo(
    context: typer.Context,
    target: OnlyTarget = None,
    document: Annotated[str | None, typer.Argument(help="The document's id.")] = None,
    editor: Editor = "",
    db: Db = None,
) -> None:
    """Take back your last judgment, or your last of one document for a target.

    The scores become those that the workspace would have had without it.

    Example: citeworthy undo ada-lovelace 1042
    """
    with open_workspace(context, db) as workspace:
        undone = workspace.judgments.withdraw_last(target, document, editor=editor)
        latest = workspace.judgments.latest(undone.target, undone.document)
    print(plain(f"{undone.document} is {latest.grade if latest else 'unjudged'} again."))


@app.command()
def scores(context: typer.Context, db: Db = None) -> None:
    """Print each candidate's score and grade as of its arrival."""
    with open_workspace(context, db) as workspace:
        for assessment in workspace.assessments():
            print_json(assessment)
