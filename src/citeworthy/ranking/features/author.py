"""Features of who wrote the document, and where."""

from functools import partial
from math import nan

from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.features.phrases import bands, latest, record
from citeworthy.ranking.features.registry import declare_feature

feature = partial(declare_feature, "author")

_LAST_POSTS = latest("author", "this author's last post", "this author's last {} posts")


@feature(_LAST_POSTS, trend=1, learned=True, when="has_author")
def author_recently_cited(e: Evidence) -> float:
    """Share cited among the author's last five labels."""
    return e.record.author.recent_share if e.record.author else nan


@feature(
    bands("nothing by this author has been judged yet", 1, None), learned=True, when="has_author"
)
def author_recent(e: Evidence) -> float:
    """Outcomes known for the author, up to five."""
    return len(e.record.author.recent) if e.record.author else nan


@feature(
    bands(None, 5.5, "this author has often been cited"), trend=1, learned=True, when="has_author"
)
def author_cited(e: Evidence) -> float:
    """The author's citations."""
    return e.record.author.cited if e.record.author else nan


@feature(record("this author's posts", _LAST_POSTS), trend=1, learned=True, when="has_author")
def author_record(e: Evidence) -> float:
    """How much more than usual the author's posts of this sort were cited, in log-odds."""
    return e.record.lift(e.record.authors_sort)


@feature(
    bands("this author seldom appears", 1, None, 8, "this author appears often"), when="has_author"
)
def author_activity(e: Evidence) -> float:
    """The author's candidates over about the last month."""
    return e.history.author(e.document.author).at(e.history.now).monthly


@feature(record("documents from this source"), trend=1, learned=True)
def source_record(e: Evidence) -> float:
    """How much more than usual the source's documents of this sort were cited, in log-odds."""
    return e.record.lift(e.record.source)
