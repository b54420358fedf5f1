"""`citeworthy stories`."""

from collections.abc import Sequence
from pathlib import Path
from shlex import quote
from typing import Annotated

import typer

from citeworthy import Document
from citeworthy.cli.options import Db, Json, open_workspace, require_files
from citeworthy.cli.terminal import counted, plain, print_json, reporting, warn
from citeworthy.model.records import author_of
from citeworthy.model.stories import Coverage, Story
from citeworthy.text.passages import opening

app = typer.Typer()
group = typer.Typer()
app.add_typer(group, name="stories")

Picks = Annotated[int, typer.Option(min=0, help="How many posts to pick for a story.")]

_ARTICLES_LISTED = 4
_POST_LENGTH = 280


@group.callback(invoke_without_command=True)
def rising(
    context: typer.Context,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many to show.")] = 10,
    picks: Picks = 3,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """List the rising stories, with the posts worth citing.

    Example: citeworthy stories --limit 5 --picks 2
    """
    if context.invoked_subcommand:
        context.obj = db or context.obj
        return
    with open_workspace(context, db) as workspace:
        stories = workspace.stories.rising(limit=limit, picks=picks)
        is_forming = bool(stories) or workspace.status().settings.form_stories
    for story in stories:
        print_json(story) if as_json else _show(story, _ARTICLES_LISTED)
    if stories or as_json:
        return
    if is_forming:
        print("No open stories. One forms when three of your sources cover the same event.")
    else:
        print("No open stories. To form them from your sources: citeworthy settings --form-stories")


@group.command()
def show(
    context: typer.Context,
    story: Annotated[str, typer.Argument(metavar="STORY", help="Its id or headline.")],
    picks: Picks = 5,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show one story, open or closed, with all its articles.

    Example: citeworthy stories show techmeme-180320p24
    """
    with open_workspace(context, db) as workspace:
        found = workspace.stories.get(story, picks=picks)
    print_json(found) if as_json else _show(found, len(found.coverage))


@group.command("import")
def import_techmeme(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Pages or feeds.")],
    fetch: Annotated[
        bool, typer.Option("--fetch", help="Read each article's text from its site.")
    ] = False,
    db: Db = None,
) -> None:
    """Import saved Techmeme pages or its feed. The posts that they cite become judgments.

    Example: citeworthy stories import techmeme-2018-03-21.html
    """
    require_files(paths)
    with open_workspace(context, db, create=True) as workspace, reporting() as reporter:
        report = workspace.stories.import_techmeme(
            *paths, fetch=fetch, on_progress=reporter.advance
        )
    for note in report.notes:
        warn(f"note: {note}")
    stories = counted(report.targets, "story", "stories")
    print(
        f"Imported {stories}, {counted(report.documents, 'post')}"
        f" and {counted(report.judgments, 'citation')}; {report.unchanged:,} already there."
    )


def _show(story: Story, articles: int) -> None:
    facts = (_trend(story), counted(story.sources, "source"), counted(story.posts, "post"))
    lines = [f"{' · '.join(facts)} · story {quote(story.target.id)}"]
    if story.lead:
        lines += [f"lead   {_article(story.lead)}", *_below([story.lead.url])]
    lines += [f"also   {_article(article)}" for article in story.coverage[:articles]]
    if len(story.coverage) > articles:
        lines.append(f"       and {len(story.coverage) - articles:,} more")
    lines += [f"cited  {_post(post)}" for post in story.cited[: articles or None]]
    for pick in story.picks:
        post = pick.entry.document
        response = (
            counted(pick.likes, "like") if pick.likes else "",
            counted(pick.replies, "reply", "replies") if pick.replies else "",
            f"{pick.echoes:,} more like it" if pick.echoes else "",
            f"document {quote(post.id)}",
        )
        lines += [f"{pick.score:<6.0%} {_post(post)}", *_below([post.url, *response])]
    typer.secho(plain(story.headline), bold=True)
    print(*(f"  {plain(line)}" for line in lines), "", sep="\n")


def _trend(story: Story) -> str:
    if not story.is_open:
        return "closed"
    if abs(story.rise) < 0.005:
        return "steady" if story.pace >= 0.005 else "quiet"
    return f"{'rising' if story.rise > 0 else 'fading'} {story.rise:+.2f} an hour"


def _article(article: Coverage) -> str:
    copies = f" (+{counted(article.copies, 'copy', 'copies')})"
    return ": ".join(filter(None, (article.source, article.title))) + copies * bool(article.copies)


def _post(post: Document) -> str:
    return ": ".join(filter(None, (author_of(post), opening(post.text, _POST_LENGTH) or post.url)))


def _below(parts: Sequence[str]) -> list[str]:
    return [f"       {' · '.join(filter(None, parts))}"] if any(parts) else []
