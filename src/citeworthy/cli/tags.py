"""`citeworthy tags`."""

from typing import Annotated

import typer

from citeworthy import InputError
from citeworthy.cli.options import Db, Json, open_workspace
from citeworthy.cli.terminal import counted, plain, print_json, warn
from citeworthy.model.records import author_of
from citeworthy.model.tags import POSSIBLE, OwnTag, Suggestion
from citeworthy.text.passages import opening

app = typer.Typer()


@app.command()
def tags(
    context: typer.Context,
    text: Annotated[str | None, typer.Argument(help="The text of a post.")] = None,
    author: Annotated[str, typer.Option(metavar="NAME", help="Its author's handle or id.")] = "",
    limit: Annotated[int, typer.Option(min=1, help="The most tags to show.")] = 5,
    at_least: Annotated[
        float, typer.Option(min=0, max=1, help="The lowest probability to show.")
    ] = POSSIBLE,
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="Instead, list the tags that are its own.")
    ] = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Infer the hashtags that a post lacks, with evidence.

    Example: citeworthy tags "Get your booster shot today" --author healthdept
    """
    if (text is None) == (target is None):
        raise InputError("give either the text of a post or --target")
    with open_workspace(context, db) as workspace:
        found: list[OwnTag] | list[Suggestion]
        if text is None:
            found = workspace.tags.own(target or "")
            nothing = "It has no tags of its own yet."
        else:
            found = workspace.tags.suggest(text, author, limit=limit, at_least=at_least)
            nothing = "No tag is likely enough. Tags are learned from the workspace's tagged posts."
    for each in found:
        print_json(each) if as_json else print(_described(each))
    if not found:
        warn(nothing)


def _described(found: OwnTag | Suggestion) -> str:
    tag = plain(found.tag)
    if isinstance(found, OwnTag):
        return f"#{tag}  {found.share:.0%} of {counted(found.posts, 'recent post')}"
    post = found.evidence
    quoted = f"{author_of(post) or post.id}, {post.time:%Y-%m-%d}: {opening(post.text, 300)}"
    return f"#{tag}  {found.score:.0%}, inferred\n    {plain(quoted)}"
