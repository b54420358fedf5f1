"""`citeworthy settings`."""

import re
from typing import Annotated, Literal

import typer

from citeworthy import InputError, Settings
from citeworthy.cli.options import Db, open_workspace

app = typer.Typer()


@app.command()
def settings(
    context: typer.Context,
    positive: Annotated[
        Literal["useful", "vital"] | None, typer.Option(help="The lowest grade that is a hit.")
    ] = None,
    unjudged: Annotated[
        Literal["ignore", "negative"] | None, typer.Option(help="What an unjudged candidate means.")
    ] = None,
    settle_days: Annotated[
        float | None, typer.Option(help="Days until an unjudged candidate is a negative.")
    ] = None,
    form_stories: Annotated[
        bool | None, typer.Option(help="Whether to gather articles into stories.")
    ] = None,
    story_hours: Annotated[
        float | None,
        typer.Option(min=0, help="How long a story takes posts. 0: for as long as it is active."),
    ] = None,
    story_languages: Annotated[
        str | None,
        typer.Option(metavar="CODES", help="The languages that stories take, as en,de; or all."),
    ] = None,
    db: Db = None,
) -> None:
    """Show or change what counts as a hit and as a miss, and which posts stories take.

    If you record only what you cite: citeworthy settings --unjudged negative --settle-days 7
    """
    languages = None if story_languages is None else _languages(story_languages)
    given = (positive, unjudged, settle_days, form_stories, story_hours, languages)
    with open_workspace(context, db, create=any(each is not None for each in given)) as workspace:
        now = workspace.configure(
            positive=positive,
            unjudged=unjudged,
            settle_days=settle_days,
            form_stories=form_stories,
            story_hours=story_hours,
            story_languages=languages,
        )
    print(f"{describe_settings(now).capitalize()}.")
    print(_describe_stories(now))


def describe_settings(settings: Settings) -> str:
    """The settings in a sentence."""
    hit = "vital" if settings.positive == "vital" else "useful or vital"
    if settings.unjudged == "ignore":
        return f"a hit is {hit}; unjudged candidates are ignored"
    days = f"{settings.settle_days:g} day{'s' * (settings.settle_days != 1)}"
    return f"a hit is {hit}; unjudged candidates count as misses after {days}"


def _describe_stories(settings: Settings) -> str:
    hours, languages = settings.story_hours, ", ".join(settings.story_languages)
    return (
        f"Stories are {'' if settings.form_stories else 'not '}formed from articles. A story takes "
        f"posts in {languages or 'any language'} "
        + (f"for {hours:g} hour{'s' * (hours != 1)}." if hours else "while it is active.")
    )


def _languages(given: str) -> list[str]:
    codes = list(dict.fromkeys(re.findall(r"[^\s,;]+", given.lower())))
    if codes in (["all"], ["any"]):
        return []
    for code in codes:
        if not re.fullmatch(r"[a-z]{2,3}([-_]\w+)*", code):
            raise InputError(f"{code!r} is not a language code, such as en or de")
    return codes
