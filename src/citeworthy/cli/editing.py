"""The editor's commands: read the inbox and judge."""

from typing import Annotated

import typer

from citeworthy import Grade
from citeworthy.cli.options import Db, Json, OnlyTarget, TargetName, open_workspace
from citeworthy.cli.terminal import plain, print_json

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
        Grade, typer.Option(help="The lowest grade to show.", case_sensitive=False)
    ] = "neutral",
    search: Annotated[str, typer.Option(help='Words, "a phrase", a prefix* or a -word.')] = "",
    source: Annotated[str | None, typer.Option(help="Only this source.")] = None,
    lang: Annotated[str | None, typer.Option(help="Only this language, such as en.")] = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show the unjudged candidates, best first, with reasons.

    Example: citeworthy inbox "Ada Lovelace" --at-least useful
    """
    with open_workspace(context, db) as workspace:
        entries = workspace.inbox(
            target, limit=limit, at_least=at_least, search=search, source=source, lang=lang
        )
    if as_json:
        for entry in entries:
            print_json(entry)
    elif entries:
        # Imported late: Rich takes a while to load.
        from citeworthy.cli.display import show_inbox

        show_inbox(entries)
        print("To teach it: citeworthy judge TARGET DOCUMENT vital|useful|neutral|garbage")
    elif search or source or lang:
        print("Nothing in the inbox passes these filters.")
    elif at_least not in ("garbage", "neutral"):
        print(f"Nothing in the inbox is graded {at_least} or above.")
    else:
        print("Nothing to judge. Add targets with `watch add`, and documents with `import`.")
        if at_least == "neutral":
            print("What seems to be about something else is shown by --at-least garbage.")


@app.command()
def judge(
    context: typer.Context,
    target: TargetName,
    document: DocumentId,
    grade: Annotated[Grade, typer.Argument(metavar="GRADE", case_sensitive=False)],
    db: Db = None,
) -> None:
    """Grade a document for a target. Judge again to change your mind.

    garbage: not about this target. neutral: mentions it, with nothing to cite. useful: citable
    background. vital: timely; the page should change.

    Example: citeworthy judge ada-lovelace 1042 vital
    """
    with open_workspace(context, db) as workspace:
        judgment = workspace.judge(target, document, grade)
    print(plain(f"Judged {judgment.document} as {judgment.grade} for {judgment.target}."))


@app.command()
def undo(context: typer.Context, target: TargetName, document: DocumentId, db: Db = None) -> None:
    """Take back the latest judgment of a document for a target.

    Example: citeworthy undo ada-lovelace 1042
    """
    with open_workspace(context, db) as workspace:
        grade = workspace.undo(target, document)
    print(plain(f"{document} is {grade or 'unjudged'} again."))


@app.command()
def scores(context: typer.Context, db: Db = None) -> None:
    """Print each candidate's score and grade as of its arrival."""
    with open_workspace(context, db) as workspace:
        for assessment in workspace.assessments():
            print_json(assessment)
