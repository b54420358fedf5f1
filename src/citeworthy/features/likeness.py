"""Features of how the document resembles an entity's profile, and what was judged for it."""

from math import nan

import numpy as np

from citeworthy.features.evidence import Evidence
from citeworthy.features.phrases import bands, either
from citeworthy.features.registry import feature
from citeworthy.text.bags import Bag
from citeworthy.text.words import Hashes

_REPEAT_FROM = 0.3
_BY_CHANCE = 0.03


def _name_share(e: Evidence, found: Hashes) -> float:
    terms, weights = e.context.likeness.portrait(e.target).name
    return float((weights * weights)[np.isin(terms, found)].sum())


def _headline_share(e: Evidence, profile: Bag) -> float:
    terms = e.wording.headline_terms
    squares = e.bag.weights_of(terms) ** 2
    return (
        float(squares[profile.weights_of(terms) > 0].sum() / squares.sum()) if len(terms) else nan
    )


@feature(either("does not name the target"), trend=-1, portable=True)
def unnamed(e: Evidence) -> float:
    """Whether no name, not even a guessed one, appears."""
    return not e.mentions


@feature(bands(None, 0.15, "close to the words of its profile"), trend=1, portable=True)
def like_description(e: Evidence) -> float:
    """Cosine with the entity's names, description, page and relations."""
    return e.bag.dot(e.context.likeness.portrait(e.target).described)


@feature(bands(None, 0.4, "the headline is in the words of its profile"), trend=1)
def headline_described(e: Evidence) -> float:
    """Share of the headline that is in the entity's description, with rare words counting more."""
    return _headline_share(e, e.context.likeness.portrait(e.target).described)


@feature(bands(None, 0.5, "the headline is in words that you cited before"), trend=1, learned=True)
def headline_cited(e: Evidence) -> float:
    """Share of the headline that is among the main terms cited for the entity."""
    cited = e.context.likeness.judged(e.target.id, "cited")
    return _headline_share(e, cited.centre) if cited.kept else nan


@feature(bands(None, 0.15, "close to what you cited for this target"), trend=1, learned=True)
def like_cited(e: Evidence) -> float:
    """Cosine with what the entity's latest cited documents have in common."""
    cited = e.context.likeness.judged(e.target.id, "cited")
    return e.bag.dot(cited.centre) if cited.kept else nan


@feature(bands(None, 0.2, "close to a document that you cited"), trend=1, learned=True)
def nearest_cited(e: Evidence) -> float:
    """Cosine with the nearest of the entity's latest cited documents."""
    return e.beside("cited")[0]


@feature(
    bands(None, 0.1, "close to one that you marked as the wrong entity"), trend=-1, learned=True
)
def nearest_wrong(e: Evidence) -> float:
    """Cosine with the nearest of the entity's latest garbage."""
    return e.beside("wrong")[0]


@feature(bands("seems to be about a namesake", -0.1, None), trend=1, learned=True)
def right_sense(e: Evidence) -> float:
    """How much closer it is to the entity's cited documents than to its garbage."""
    wrong = e.context.likeness.judged(e.target.id, "wrong")
    if not wrong.kept:
        return nan
    cited = e.context.likeness.judged(e.target.id, "cited")
    # Both senses use the name, so its own words tell nothing.
    name = e.context.likeness.portrait(e.target).name
    rest = Bag(e.bag.terms, e.bag.weights * (name.weights_of(e.bag.terms) == 0))
    near_cited, near_wrong = rest.dot(cited.centre), rest.dot(wrong.centre)
    if not cited.kept:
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
    return -4 * max(0.0, e.beside("cited")[1] - _REPEAT_FROM) / (1 - _REPEAT_FROM)


@feature(
    bands("closer to other targets of yours", 0.5, None, 0.99, "closest to this target"), trend=1
)
def best_fit(e: Evidence) -> float:
    """Its likeness to this entity over that to the entity which it resembles most."""
    similarity = e.context.likeness.similarities(e.pair.arrival)
    return similarity.get(e.target.id, 0.0) / max(similarity.values()) if similarity else nan


@feature(bands(None, 0.9, "has all the words of the name"), trend=1, portable=True)
def name_words(e: Evidence) -> float:
    """Share of the name's words that appear anywhere, with rare ones counting more."""
    return _name_share(e, e.bag.terms)


@feature(bands(None, 0.4, "the headline has words of the name"), trend=1, portable=True)
def name_words_in_headline(e: Evidence) -> float:
    """Share of the name's words that are in the headline, with rare ones counting more."""
    return _name_share(e, e.wording.headline_terms) if e.document.title else nan


@feature(bands(None, 0.4, "opens with words of the name"), trend=1, portable=True)
def name_words_in_lead(e: Evidence) -> float:
    """Share of the name's words that are in the headline or the text's first fifty."""
    return _name_share(e, e.wording.lead_terms)


@feature(bands(None, 1, "its thread is about this target"), trend=1)
def thread_subject(e: Evidence) -> float:
    """How much the thread's earlier posts named the entity, or were cited for it."""
    subjects = e.context.similarity.subjects(e.pair.arrival)
    return subjects.get(e.target.id, 0.0) if e.post.position > 0 else nan


@feature(either("posted by an account of this name"), trend=1)
def own_account(e: Evidence) -> float:
    """Whether the author's handle or display name holds one of the entity's names."""
    return any(tie.how == "author" for tie in e.pair.ties)
