"""A topic's own words: its names as terms, and how well a document matches them (BM25)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from citeworthy.model.records import Article, Mention, Target
from citeworthy.text.analyser import Analysis, analyse, terms_of
from citeworthy.text.vectors import SparseVector, Weights

# BM25's k1 and b, and the length in tokens at which b changes nothing.
_SATURATION, _LENGTH_EFFECT, _USUAL_LENGTH = 3.3, 0.15, 150
_IDF_POWER = 1.8
_CHARACTERS_READ = 20_000


class WordMatch(NamedTuple):
    """How a document matches one name. Each runs from 0 to 1, and rare words count more."""

    score: float = 0.0
    in_text: float = 0.0
    in_headline: float = 0.0


@lru_cache(maxsize=20_000)
def name_terms(topic: Target, language: str) -> list[SparseVector]:
    """The name and each alias as counts of terms, stemmed as a document in a language would be."""
    return _counted(terms_of(name, language) for name in topic.names)


def query_terms(mentions: Sequence[Mention], language: str) -> list[SparseVector]:
    """The words that a topic's query found in a document, as one more name."""
    return _counted([set(terms_of(" ".join({mention.name for mention in mentions}), language))])


def _counted(names: Iterable[Iterable[int]]) -> list[SparseVector]:
    counts = (sorted(Counter(terms).items()) for terms in names)
    return [SparseVector(*map(np.array, zip(*each, strict=True))) for each in counts if each]


@lru_cache(maxsize=2_000)
def given_texts(topic: Target) -> list[Analysis]:
    """What the editor gave besides names: the description, the page and example documents."""
    texts = [Article(text=topic.description), Article(text=topic.reference), *topic.articles]
    cut = [Article(title=each.title, text=each.text[:_CHARACTERS_READ]) for each in texts]
    return [analysis for analysis in analyse(cut) if len(analysis.bag.terms)]


def match_words(name: SparseVector, idf: Weights, analysis: Analysis) -> WordMatch:
    """Match a name's terms in any order. A term counts double if it is in the lead."""
    weights = name.weights * idf.astype(float) ** _IDF_POWER
    weights /= weights.sum()
    # A bag holds 1 + log(count), and counts a term in the headline several times.
    logs = analysis.bag.weights_of(name.terms)
    in_lead = (name.terms[:, None] == analysis.lead_terms).any(axis=1)
    counts = np.where(logs > 0, np.exp(logs - 1), 0) * (1 + in_lead)
    length = (analysis.title_length + analysis.body_length) / _USUAL_LENGTH
    half = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length)
    in_headline = (name.terms[:, None] == analysis.headline_terms).any(axis=1)
    return WordMatch(
        float((weights * counts / (counts + half)).sum()),
        float(weights[counts > 0].sum()),
        float(weights[in_headline].sum()),
    )
