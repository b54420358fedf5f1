"""Features of the document's words beside those of earlier documents."""

from functools import partial
from math import nan

from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.features.phrases import bands
from citeworthy.ranking.features.registry import declare_feature

feature = partial(declare_feature, "vocabulary")


@feature(bands("uses familiar words", 0.3, None, 0.5, "uses words seldom seen in this stream"))
def rarity(e: Evidence) -> float:
    """Mean IDF of its words among earlier candidates."""
    hashes = e.analysis.hashes
    return float(e.history.words_seen.idf(hashes).sum()) / len(hashes) if len(hashes) else nan


@feature(
    bands("worded like what you pass over", -0.1, None, 0.1, "worded like what you cite"),
    trend=1,
    learned=True,
)
def wording(e: Evidence) -> float:
    """How much its words are like those cited for any target, in log-odds."""
    return e.history.wording_logit(e.pair)
