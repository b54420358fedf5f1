"""Features of how the document resembles an entity's profile, and what was judged for it."""

from functools import partial
from math import nan

from citeworthy.candidates.entities.resemblance import share_in
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.features.phrases import UNSAID, bands, either, unless_named
from citeworthy.ranking.features.registry import declare_feature
from citeworthy.text.vectors import dot

feature = partial(declare_feature, "similarity", when="is_entity")

_REPEAT_FROM = 0.3
_BY_CHANCE = 0.03


@feature(either("does not name the target"), trend=-1, portable=True)
def unnamed(e: Evidence) -> float:
    """Whether no name, not even a guessed one, appears."""
    return not e.mentions


@feature(
    unless_named(bands(None, 0.15, "close to the words of its name or profile")),
    trend=1,
    portable=True,
)
def like_description(e: Evidence) -> float:
    """Cosine with the entity's names, description, page and relations."""
    return e.resemblance.cosine


@feature(unless_named(bands(None, 0.4, "the headline is in words of its name or profile")), trend=1)
def headline_described(e: Evidence) -> float:
    """Share of the headline that is in the entity's description, with rare words counting more."""
    return e.resemblance.headline


@feature(
    bands(None, 0.5, "the headline is in words that you cited before"),
    trend=1,
    learned=True,
    when="has_cited",
)
def headline_cited(e: Evidence) -> float:
    """Share of the headline that is among the main terms cited for the entity."""
    return (
        share_in(e.document_vector.headline, e.cited.centre_terms)
        if e.document_vector.headline
        else nan
    )


@feature(
    bands(None, 0.15, "close to what you cited for this target"),
    trend=1,
    learned=True,
    when="has_cited",
)
def like_cited(e: Evidence) -> float:
    """Cosine with what the entity's latest cited documents have in common."""
    return dot(e.document_vector.terms, e.cited.centre_terms)


@feature(
    bands(None, 0.2, "close to a document that you cited"), trend=1, learned=True, when="has_cited"
)
def nearest_cited(e: Evidence) -> float:
    """Cosine with the nearest of the entity's latest cited documents."""
    return e.cited.nearest(e.document_vector.bag)


@feature(
    bands(None, 0.1, "close to one that you marked as the wrong entity"),
    trend=-1,
    learned=True,
    when="has_wrong",
)
def nearest_wrong(e: Evidence) -> float:
    """Cosine with the nearest of the entity's latest garbage."""
    return e.wrong.nearest(e.document_vector.bag)


@feature(bands("seems to be about a namesake", -0.1, None), trend=1, learned=True, when="has_wrong")
def right_sense(e: Evidence) -> float:
    """How much closer it is to the entity's cited documents than to its garbage."""
    # Both senses use the name, so its own words tell nothing.
    rest = {
        term: weight
        for term, weight in e.document_vector.terms.items()
        if term not in e.entity_vector.name
    }
    near_cited, near_wrong = dot(rest, e.cited.centre_terms), dot(rest, e.wrong.centre_terms)
    if not e.cited.kept:
        return -6 * max(0.0, near_wrong - _BY_CHANCE)
    # Long articles have small cosines with everything, so the two are compared as a ratio.
    return 3 * (near_cited - near_wrong) / (near_cited + near_wrong + 2 * _BY_CHANCE)


@feature(
    bands("repeats what you already cited", -1, "overlaps with what you cited", -0.1, None),
    trend=1,
    learned=True,
)
def novelty(e: Evidence) -> float:
    """0, or down to -4 the more of the document one cited for the entity already holds."""
    if not e.cited.kept:
        return 0.0
    return (
        -4 * max(0.0, e.cited.most_held(e.document_vector.bag) - _REPEAT_FROM) / (1 - _REPEAT_FROM)
    )


@feature(
    bands("closer to other targets of yours", 0.5, None, 0.99, "closest to this target"), trend=1
)
def best_fit(e: Evidence) -> float:
    """Its similarity to this entity over that to the entity which it resembles most."""
    return e.resemblance.fit


@feature(unless_named(bands(None, 0.9, "has all the words of the name")), trend=1, portable=True)
def name_words(e: Evidence) -> float:
    """Share of the name's words that appear anywhere, with rare ones counting more."""
    return e.resemblance.name


@feature(
    unless_named(bands(None, 0.4, "the headline has words of the name")), trend=1, portable=True
)
def name_words_in_headline(e: Evidence) -> float:
    """Share of the name's words that are in the headline, with rare ones counting more."""
    return e.resemblance.name_in_headline if e.document.title else nan


@feature(UNSAID, trend=1, portable=True)
def name_words_in_lead(e: Evidence) -> float:
    """Share of the name's words that are in the headline or the text's first fifty."""
    return e.resemblance.name_in_lead


@feature(bands(None, 1, "its thread is about this target"), trend=1)
def thread_subject(e: Evidence) -> float:
    """How much the thread's earlier posts named the entity, or were cited for it."""
    if e.post.position > 0:
        return e.statistics.nearest.subjects(e.pair.arrival).get(e.target.id, 0.0)
    return nan


@feature(either("posted by an account of this name"), trend=1)
def own_account(e: Evidence) -> float:
    """Whether the author's handle or display name holds one of the entity's names."""
    return bool(e.pair.ties) and any(tie.how == "author" for tie in e.pair.ties)
