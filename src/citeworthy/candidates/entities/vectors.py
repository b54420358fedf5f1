"""An entity and a document as weighted terms, in the forms that comparing them needs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from citeworthy.index.idf import TermIdf
from citeworthy.model.records import Mention, Target
from citeworthy.text.analyser import Analysis, terms_of
from citeworthy.text.languages import ENGLISH, detect_language
from citeworthy.text.vectors import SparseVector, Terms

MOST_TERMS = 80
_NAME_WEIGHT = 3
_REFERENCE_READ = 4_000
_RELATIONS_READ = 100
_LEAD_CHARACTERS = 300


class EntityVector(NamedTuple):
    """A target's own words, weighed by IDF. The shares of the `name` add up to 1."""

    name: Terms
    described: Terms

    @classmethod
    def of(cls, target: Target, idf: TermIdf) -> "EntityVector":
        """The terms of a target's name, and of all that describes it."""
        name, every = map(idf.weigh_terms, own_terms(target))
        if len(every) > MOST_TERMS:
            every = dict(sorted(every.items(), key=lambda each: -each[1])[:MOST_TERMS])
        return cls({term: weight * weight for term, weight in name.items()}, every)


class DocumentVector:
    """A document's words, weighed by IDF. The shares of the `headline` add up to 1."""

    def __init__(self, analysis: Analysis, bag: SparseVector) -> None:
        self.bag = bag
        self.terms = terms = bag.as_terms()
        squares = {term: terms[term] ** 2 for term in analysis.headline_terms.tolist()}
        total = sum(squares.values())
        self.headline = {term: square / total for term, square in squares.items()}
        self.lead = set(analysis.lead_terms.tolist())


def with_names(
    analysis: Analysis, candidates: Mapping[str, Sequence[Mention]], targets: Mapping[str, Target]
) -> Analysis:
    """An analysis with the terms of each entity's name that the document gives in full.

    Outside English a name seldom stems to its own terms, as it is inflected, prefixed or respelt.
    """
    if analysis.language in (ENGLISH, ""):
        return analysis
    named = [
        (term, mention.in_title, mention.in_title or mention.start < _LEAD_CHARACTERS)
        for target, mentions in candidates.items()
        if targets[target].kind == "entity"
        for term in own_terms(targets[target])[0]
        for mention in mentions
        if not mention.weak
    ]
    if not named:
        return analysis
    terms, in_title, in_lead = map(np.array, zip(*named, strict=True))
    new, counts = np.unique(terms[~np.isin(terms, analysis.bag.terms)], return_counts=True)
    weights = np.append(analysis.bag.weights, 1 + np.log(counts))
    return replace(
        analysis,
        bag=SparseVector.summing(np.append(analysis.bag.terms, new), weights),
        headline_terms=np.union1d(analysis.headline_terms, terms[in_title]),
        lead_terms=np.union1d(analysis.lead_terms, terms[in_lead]),
    )


def about(target: Target) -> list[str]:
    """All that describes a target, its names aside."""
    related = [*target.relations.mutual, *target.relations.outgoing, *target.relations.incoming]
    return [target.description, target.reference[:_REFERENCE_READ], *related[:_RELATIONS_READ]]


@lru_cache(maxsize=20_000)
def own_terms(target: Target) -> tuple[Terms, Terms]:
    """The amounts of the terms in a target's name, and in all that describes it."""
    names, described = " ".join(target.names), " ".join(about(target))
    language = detect_language(f"{described} {names}")
    every = terms_of(names, language) * _NAME_WEIGHT + terms_of(described, language)
    counts = sorted(Counter(every).items())
    name = dict.fromkeys(terms_of(target.name, language), 1.0)
    return name, {term: 1 + log(n) for term, n in counts}
