"""Features of how the document matches a topic. Each is missing for any other kind of target."""

from functools import partial

from citeworthy.candidates.topics.matcher import TopicMatch
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.features.phrases import bands, either
from citeworthy.ranking.features.registry import declare_feature

# All count as learned: they rest on what the topic knows by now, which the inbox should use.
feature = partial(declare_feature, "topics", when="is_topic", trend=1, learned=True)


def _match(e: Evidence) -> TopicMatch:
    return e.statistics.topics.match(e.pair)


@feature(
    bands("makes little use of the topic's words", 0.15, None, 0.5, "dwells on the topic's words")
)
def topic_words(e: Evidence) -> float:
    """BM25 score, from 0 to 1, of the topic's name or best alias, by stems in any order."""
    return _match(e).words.score


@feature(bands("has none of the topic's words", 0.01, None, 0.99, "has all the topic's words"))
def topic_coverage(e: Evidence) -> float:
    """Share of those words that appear, with rare ones counting more."""
    return _match(e).words.in_text


@feature(bands(None, 0.4, "the headline has the topic's words"))
def topic_headline(e: Evidence) -> float:
    """Share of those words that are in the headline."""
    return _match(e).words.in_headline


@feature(bands(None, 0.04, "uses terms related to the topic"))
def topic_related(e: Evidence) -> float:
    """Cosine with the topic's related terms."""
    return _match(e).related


@feature(bands("only touches on the topic", 0.2, None, 0.5, "a close match for the topic"))
def topic_score(e: Evidence) -> float:
    """The topic's words and its related terms together."""
    return _match(e).score


@feature(either("only touches on the topic"), trend=-1)
def off_topic(e: Evidence) -> float:
    """Whether that score is too low for it to be shown."""
    return _match(e).score < _match(e).bar and not (e.mentions or e.target.query)
