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
StoryName = Annotated[str, typer.Argument(metavar="STORY", help="Its id or headline.")]

_ARTICLES_LISTED = 4
_POST_LENGTH = 280


@group.callback(invoke_without_command=True)
def rising(
    context: typer.Context,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many to show.")] = 10,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip first.")] = 0,
    closed: Annotated[bool, typer.Option("--closed", help="List the closed ones.")] = False,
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
        listed = workspace.stories.closed if closed else workspace.stories.rising
        stories = listed(limit=limit, picks=picks, offset=offset)
        running, ended = workspace.stories.count()
        is_forming = bool(running) or workspace.status().settings.form_stories
    for story in stories:
        print_json(story) if as_json else _show(story, _ARTICLES_LISTED)
    if as_json:
        return
    total, shown = ended if closed else running, offset + len(stories)
    if total > shown:
        more = f"citeworthy stories{' --closed' * closed} --offset {shown}"
        print(f"{total - shown:,} more: {more}")
    elif ended and not closed:
        print(f"{ended:,} closed: citeworthy stories --closed")
    if not stories and (total or closed):
        print(
            f"There {'is' if total == 1 else 'are'} only {total:,}."
            if total
            else "No closed stories."
        )
    if total or closed:
        return
    if is_forming:
        print("No open stories. One forms when three of your sources cover the same event.")
    else:
        print("No open stories. To form them from your sources: citeworthy settings --form-stories")


@group.command()
def show(
    context: typer.Context,
    story: StoryName,
    picks: Picks = 5,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show one story, open or closed, with all its articles.

    Example: citeworthy stories show techmeme-180320p24
    """
    with open_workspace(context, db) as workspace:
        found = workspace.stories.get(story, picks=picks)
    print_json(found) if as_json else _show(found, len(found.coverage), with_ids=True)


@group.command()
def merge(
    context: typer.Context,
    story: StoryName,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The story that takes it in.")],
    db: Db = None,
) -> None:
    """Give one story's articles, posts and judgments to another."""
    with open_workspace(context, db) as workspace:
        merged = workspace.stories.merge(story, into)
    print("They are one story now:\n")
    _show(merged, _ARTICLES_LISTED)


@group.command()
def split(
    context: typer.Context,
    story: StoryName,
    documents: Annotated[
        list[str], typer.Argument(metavar="DOCUMENT", help="Ids that `stories show` gives.")
    ],
    db: Db = None,
) -> None:
    """Make a new story of some of a story's articles, with their posts and judgments."""
    with open_workspace(context, db) as workspace:
        new = workspace.stories.split(story, documents)
    print("This is a story of its own now:\n")
    _show(new, _ARTICLES_LISTED)


@group.command()
def remove(context: typer.Context, story: StoryName, db: Db = None) -> None:
    """Take a story off the lists. Further coverage does not bring it back."""
    with open_workspace(context, db) as workspace:
        removed = workspace.stories.remove(story)
    print(plain(f"Removed {removed.name}."))
    print(plain(f"  To bring it back: citeworthy watch restore {quote(removed.id)}"))


@group.command("import")
def import_techmeme(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="FILE", help="Pages or feeds.")],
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


def _show(story: Story, articles: int, *, with_ids: bool = False) -> None:
    facts = (_trend(story), counted(story.sources, "source"), counted(story.posts, "post"))
    lines = [f"{' · '.join(facts)} · story {quote(story.target.id)}"]
    if story.lead:
        lines += [f"lead   {_article(story.lead, with_ids)}", *_below([story.lead.url])]
    lines += [f"also   {_article(article, with_ids)}" for article in story.coverage[:articles]]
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


def _article(article: Coverage, with_id: bool) -> str:
    copies = f" (+{counted(article.copies, 'copy', 'copies')})" * bool(article.copies)
    id = f" · document {quote(article.document)}" * bool(with_id and article.document)
    return ": ".join(filter(None, (article.source, article.title))) + copies + id


def _post(post: Document) -> str:
    return ": ".join(filter(None, (author_of(post), opening(post.text, _POST_LENGTH) or post.url)))


def _below(parts: Sequence[str]) -> list[str]:
    return [f"       {' · '.join(filter(None, parts))}"] if any(parts) else []
