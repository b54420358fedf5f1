"""Ways to put a feature's value in an editor's words."""

from bisect import bisect_right

from citeworthy.features.registry import Say, Values
from citeworthy.records import DAY, HOUR


def either(yes: str | None, no: str | None = None) -> Say:
    """One phrase for any value above zero, another for zero."""
    return lambda value, _: yes if value > 0 else no


def bands(*steps: str | float | None) -> Say:
    """Phrases with the limits between them: `bands("short", 50, None, 400, "long")`."""
    limits = [step for step in steps if isinstance(step, int | float)]
    phrases = [step for step in steps if not isinstance(step, int | float)]
    return lambda value, _: phrases[bisect_right(limits, value)]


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
    """For a subject's latest outcomes, as in "3 of this author's last 5 posts were cited"."""

    def say(_: float, values: Values) -> str | None:
        outcomes = round(values[f"{subject}_recent"])
        if not outcomes:
            return None
        cited = round(values[f"{subject}_recently_cited"] * outcomes)
        if outcomes == 1:
            return f"{one} was {'cited' if cited else 'passed over'}"
        verb = "were" if cited > 1 else "was"
        return f"{cited or 'none'} of {several.format(outcomes)} {verb} cited"

    return say


def record(documents: str, subject: str = "", say_latest: Say | None = None) -> Say:
    """For a share cited, set against the usual one. Counts are given where they bear it out."""
    in_general = bands(
        f"{documents} are cited less than usual",
        -0.1,
        None,
        0.1,
        f"{documents} are cited more than usual",
    )

    def say(lift: float, values: Values) -> str | None:
        if say_latest and (lift > 0) == (values[f"{subject}_recently_cited"] >= 0.4):
            return say_latest(lift, values)
        return in_general(lift, values)

    return say
