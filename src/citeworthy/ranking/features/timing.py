"""Features of when the document arrived."""

from functools import partial
from math import nan

from citeworthy.model.records import DAY
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.features.phrases import bands, span
from citeworthy.ranking.features.registry import declare_feature
from citeworthy.ranking.statistics.activity import MONTH

feature = partial(declare_feature, "timing")


@feature(bands("a quiet day for this target", 0.5, None, 3, "a busy day for this target"))
def daily_activity(e: Evidence) -> float:
    """The target's candidates over about the last day."""
    return e.activity.daily


@feature(bands("this target seldom comes up", 3, None, 30, "this target comes up often"))
def monthly_activity(e: Evidence) -> float:
    """The target's candidates over about the last month."""
    return e.activity.monthly


@feature(bands(None, 3, "arrived in a burst of coverage"))
def burst(e: Evidence) -> float:
    """The last day's activity over the last month's daily mean."""
    return (e.activity.daily + 0.5) / (e.activity.monthly * DAY / MONTH + 0.5)


@feature(bands(None, DAY, lambda s: f"the first on this target for {span(s)}"))
def lull(e: Evidence) -> float:
    """Seconds since the target's previous candidate."""
    return nan if e.activity.last is None else e.pair.arrival.time - e.activity.last
