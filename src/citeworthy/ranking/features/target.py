"""Features of the target: how the document fits it, and the editor's record with it."""

from functools import lru_cache, partial
from math import nan

import numpy as np

from citeworthy.model.records import Target
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.features.phrases import UNSAID, bands, either, latest, record
from citeworthy.ranking.features.registry import declare_feature
from citeworthy.ranking.features.similarity import like_description
from citeworthy.text.queries.parser import parse_query
from citeworthy.text.queries.syntax import matches_empty
from citeworthy.text.tokens import Hashes, hash_words, tokens

feature = partial(declare_feature, "target")

_LAST_MATCHES = latest("target", "this target's last match", "this target's last {} matches")
_LIKE_MARKED = "resembles what you marked as not about this target"
_CONTRAST_TO_LOGIT = 10
_COPY_FROM, _COPY_LOGIT = 0.9, -2.0


@lru_cache(maxsize=512)
def _profile_hashes(target: Target) -> Hashes:
    # Only the first article: the others may have joined the story after this document arrived.
    lead = [f"{article.title} {article.text}" for article in target.articles[:1]]
    return hash_words(tokens(" ".join([*target.names, target.description, *lead])))


@feature(either("one of the story's own posts"))
def in_story(e: Evidence) -> float:
    """Whether the document is known to belong to this story."""
    return e.pair.is_member


@feature(
    bands("little in common with its description", 0.05, None, 0.15, "close to its description"),
    trend=1,
    when="is_story",
)
def profile_overlap(e: Evidence) -> float:
    """Cosine between the document and a story's names, description and first article."""
    own, profile = e.analysis.hashes, _profile_hashes(e.target)
    if not len(own) or not len(profile):
        return nan
    weights = e.history.words_seen.idf(own) ** 2
    shared = profile[np.searchsorted(profile, own) % len(profile)] == own
    profile_weight = (e.history.words_seen.idf(profile) ** 2).sum()
    return float(weights[shared].sum() / np.sqrt(weights.sum() * profile_weight + 1e-9))


@feature(
    bands("this surname mostly comes without the full name", 0.4, None), trend=1, portable=True
)
def usually_in_full(e: Evidence) -> float:
    """For a guessed name: the share of the target's recent candidates that gave a name in full."""
    return nan if e.pair.is_named else (e.activity.monthly_named + 0.5) / (e.activity.monthly + 1)


@feature(record("such matches for this target", _LAST_MATCHES), trend=1, learned=True)
def target_record(e: Evidence) -> float:
    """How much more than usual this target's candidates of this sort were cited, in log-odds."""
    return e.record.lift(e.record.match)


@feature(_LAST_MATCHES, trend=1, learned=True)
def target_recently_cited(e: Evidence) -> float:
    """Share cited among the target's last five labels."""
    return e.record.target.recent_share


@feature(either(None, "nothing has been judged for this target yet"), learned=True)
def target_recent(e: Evidence) -> float:
    """Labels known for the target, up to five."""
    return len(e.record.target.recent)


@feature(
    bands(
        "resembles what you passed over for this target",
        -0.1,
        None,
        0.1,
        "resembles what you cited for this target",
    ),
    trend=1,
    learned=True,
)
def target_wording(e: Evidence) -> float:
    """How much its words, and the name's context, are like the target's cited ones, in log-odds."""
    if e.target.kind == "topic":
        return e.statistics.topic_wording.logit(e.pair)
    return e.statistics.disambiguator.logit(e.pair)


@feature(bands(None, 4.5, "you have often cited this target"), trend=1, learned=True)
def target_cited(e: Evidence) -> float:
    """The target's citations, with older ones counting less."""
    return e.record.target.cited


@feature(bands(_LIKE_MARKED, -0.1, None), trend=1, learned=True, when="has_marks")
def unlike_marks(e: Evidence) -> float:
    """How much more it is like the target's other documents than like its garbage, in log-odds."""
    centroids, contrast = e.centroids, e.statistics.namesakes.contrast(e.pair)
    # To be unlike the namesake is no reason to cite, unless it is to be like the citations.
    confidence = centroids.marks / (centroids.marks + 1) if contrast > 0 else centroids.cited_share
    logit = -_CONTRAST_TO_LOGIT * confidence * contrast
    # A copy of a marked document is lowered even if the target's others are such copies too.
    nearest = e.wrong.nearest(e.document_vector.bag) if e.target.kind == "entity" else 0.0
    return min(logit, _COPY_LOGIT) if nearest >= _COPY_FROM else logit


@feature(either(_LIKE_MARKED), trend=-1, learned=True, when="has_marks")
def namesake(e: Evidence) -> float:
    """Whether it is so much like the target's garbage that it is hidden."""
    described = like_description(e) if e.target.kind == "entity" else 0.0
    if e.target.kind == "topic":
        described = e.statistics.topics.match(e.pair).score
    return e.statistics.namesakes.contrast(e.pair) > e.centroids.threshold(described)


@feature(bands(None, 0.01, "carries a hashtag of this target's"), trend=1, when="is_tied")
def by_hashtag(e: Evidence) -> float:
    """How surely a hashtag, written or inferred, ties it to the target."""
    strengths = [tie.strength for tie in e.pair.ties if tie.how == "tag"]
    return max(strengths) if strengths else nan


@feature(UNSAID, trend=1)
def by_query(e: Evidence) -> float:
    """Whether it matches a query of the target's that does more than exclude."""
    return not matches_empty(parse_query(e.target.query)) if e.target.query else nan
