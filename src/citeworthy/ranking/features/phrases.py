"""Ways to put a feature's value in an editor's words."""

from bisect import bisect_right
from collections.abc import Callable

from citeworthy.model.records import DAY, HOUR
from citeworthy.ranking.features.registry import Phrase, Say, Values

_OFTEN = 0.4

Words = str | Callable[[float], str] | None


def bands(*steps: Words | float) -> Say:
    """Words for each range, with the limits between: `bands("short", 50, None, 400, "long")`."""
    limits = [step for step in steps if isinstance(step, int | float)]
    ranges = [step for step in steps if not isinstance(step, int | float)]

    def say(value: float, _: Values) -> Phrase | None:
        band = bisect_right(limits, value)
        words = ranges[band]
        side = (band == len(limits)) - (band == 0)
        return None if words is None else Phrase(words(value) if callable(words) else words, side)

    return say


def either(yes: Words, no: Words = None) -> Say:
    """Words for a count or flag above zero, and for zero."""
    return bands(no, 0.5, yes)


UNSAID = bands(None)
"""For a feature that helps the ranker, but would tell an editor nothing."""


def unless_named(say: Say) -> Say:
    """For words that only explain a document in which no name was found."""
    return lambda value, values: say(value, values) if values["unnamed"] > 0 else None


def count(number: float, noun: str) -> str:
    """A number with its noun, as in "no links", "1 link" or "3 links"."""
    whole = round(number)
    return f"{whole:,} {noun}{'s' * (whole != 1)}" if whole else f"no {noun}s"


def times(number: float) -> str:
    """How often, as in "once", "twice" or "3 times"."""
    return {1: "once", 2: "twice"}.get(round(number), f"{number:,.0f} times")


def span(seconds: float) -> str:
    """A length of time in its largest unit."""
    for unit, length in (("day", DAY), ("hour", HOUR), ("minute", 60)):
        if seconds >= length:
            return count(seconds / length, unit)
    return "under a minute"


def latest(subject: str, one: str, several: str) -> Say:
    """For a subject's latest labels, as in "3 of this author's last 5 posts were cited"."""

    def say(_: float, values: Values) -> Phrase | None:
        labels = round(values[f"{subject}_recent"])
        if not labels:
            return None
        share = values[f"{subject}_recently_cited"]
        cited, side = round(share * labels), (share >= _OFTEN) - (share == 0)
        if labels == 1:
            return Phrase(f"{one} was {'cited' if cited else 'passed over'}", side)
        verb = "were" if cited > 1 else "was"
        return Phrase(f"{cited or 'none'} of {several.format(labels)} {verb} cited", side)

    return say


def record(documents: str, say_latest: Say | None = None) -> Say:
    """For a share cited, set against the usual one. Clear recent counts are told instead."""
    in_general = bands(
        f"{documents} are cited less than usual",
        -0.1,
        None,
        0.1,
        f"{documents} are cited more than usual",
    )

    def say(lift: float, values: Values) -> Phrase | None:
        counts = say_latest(lift, values) if say_latest else None
        if counts and counts.side:
            # "Less than usual" would read as wrong beside a run of citations, and the reverse.
            return counts
        return in_general(lift, values)

    return say
