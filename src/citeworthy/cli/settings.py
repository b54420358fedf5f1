"""`citeworthy settings`."""

import re
from math import inf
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
    reading_languages: Annotated[
        str | None,
        typer.Option(
            metavar="CODES", help="The languages to take names in from Wikidata, as ru,ja; or none."
        ),
    ] = None,
    keep_days: Annotated[
        str | None,
        typer.Option(metavar="DAYS", help="How long an unmatched document is kept; or forever."),
    ] = None,
    prune_imports: Annotated[
        bool | None, typer.Option(help="Whether imported documents expire too, like fetched ones.")
    ] = None,
    db: Db = None,
) -> None:
    """Show or change how it learns, forms stories and prunes.

    If you record only what you cite: citeworthy settings --unjudged negative --settle-days 7
    """
    languages = None if story_languages is None else _languages(story_languages, ("all", "any"))
    reading = None if reading_languages is None else _languages(reading_languages, ("none",))
    days = None if keep_days is None else _days(keep_days)
    given = (
        positive,
        unjudged,
        settle_days,
        form_stories,
        story_hours,
        languages,
        reading,
        days,
        prune_imports,
    )
    with open_workspace(context, db, create=any(each is not None for each in given)) as workspace:
        now = workspace.configure(
            positive=positive,
            unjudged=unjudged,
            settle_days=settle_days,
            form_stories=form_stories,
            story_hours=story_hours,
            story_languages=languages,
            reading_languages=reading,
        )
        kept = workspace.upkeep.keep_days(days), workspace.upkeep.prune_imports(prune_imports)
    print(f"{describe_settings(now).capitalize()}.")
    print(_describe_stories(now))
    print(describe_retention(*kept))
    if now.reading_languages:
        codes = ", ".join(now.reading_languages)
        print(f"Profiles from Wikipedia also take names in {codes}, once added or refreshed.")


def describe_settings(settings: Settings) -> str:
    """The settings in a sentence."""
    hit = "vital" if settings.positive == "vital" else "useful or vital"
    if settings.unjudged == "ignore":
        return f"a hit is {hit}; unjudged candidates are ignored"
    days = f"{settings.settle_days:g} day{'s' * (settings.settle_days != 1)}"
    return f"a hit is {hit}; unjudged candidates count as misses after {days}"


def describe_retention(days: float, imports: bool) -> str:
    """For how long documents are kept, in a sentence."""
    if days == inf:
        return "All documents are kept."
    kept = f"that match nothing are kept for {days:g} day{'s' * (days != 1)}"
    return f"Documents {kept}." if imports else f"Fetched documents {kept}. What you import stays."


def _describe_stories(settings: Settings) -> str:
    hours, languages = settings.story_hours, ", ".join(settings.story_languages)
    return (
        f"Stories are {'' if settings.form_stories else 'not '}formed from articles. A story takes "
        f"posts in {languages or 'any language'} "
        + (f"for {hours:g} hour{'s' * (hours != 1)}." if hours else "while it is active.")
    )


def _languages(given: str, unset: tuple[str, ...]) -> list[str]:
    codes = list(dict.fromkeys(re.findall(r"[^\s,;]+", given.lower())))
    return [] if len(codes) == 1 and codes[0] in unset else codes


def _days(given: str) -> float:
    if given.strip().lower() in ("forever", "never"):
        return inf
    if not re.fullmatch(r"\s*[0-9]*\.?[0-9]+\s*", given) or not float(given):
        raise InputError(f"--keep-days {given}: give a number above 0, or forever")
    return float(given)
