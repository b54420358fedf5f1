"""Features of the author of a story's post. Each is missing for any other pair."""

from functools import partial
from math import nan

from citeworthy.model.records import DAY
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.features.phrases import bands, count, either, record, span
from citeworthy.ranking.features.registry import declare_feature
from citeworthy.ranking.features.story_posts import of_turn
from citeworthy.ranking.statistics.turns import Turn
from citeworthy.text.bylines import is_credited

feature = partial(declare_feature, "story_authors", when="is_member")


@feature(record("this author's posts"), trend=1, learned=True)
@of_turn
def author_lift(e: Evidence, turn: Turn) -> float:
    """Logarithm of the author's citations over those that their posts' places would bring."""
    author = e.document.author
    return e.statistics.discussions.citations("voice", author).lift if author else nan


@feature(bands(lambda s: f"{span(s)} after this author's last cited post"), learned=True)
@of_turn
def since_author_cited(e: Evidence, turn: Turn) -> float:
    """Seconds since the author's newest cited post."""
    return e.statistics.discussions.citations("voice", e.document.author).since(e.pair.arrival.time)


@feature(bands("a newcomer", 30 * DAY, None, 365 * DAY, "this author has posted for over a year"))
@of_turn
def author_tenure(e: Evidence, turn: Turn) -> float:
    """Seconds since the author's first post in any story."""
    return turn.tenure


@feature(bands(lambda s: f"{span(s)} after this author's last post"))
@of_turn
def author_absence(e: Evidence, turn: Turn) -> float:
    """Seconds since the author's last post in any story."""
    return turn.absence


@feature(bands(lambda s: f"this author opened a discussion {span(s)} earlier"))
@of_turn
def since_author_opened(e: Evidence, turn: Turn) -> float:
    """Seconds since the author last wrote a story's first post."""
    return turn.since_opening


@feature(bands(None, 0.4, "this author often opens discussions"))
@of_turn
def author_openings(e: Evidence, turn: Turn) -> float:
    """The share of the author's posts that were the first in their story."""
    return turn.opening_share


@feature(bands(None, 1_000, lambda n: f"the author has {count(n, 'follower')}"), trend=1)
@of_turn
def followers(e: Evidence, turn: Turn) -> float:
    """The author's followers when the post was seen."""
    account = e.document.account
    return nan if account is None or account.followers is None else account.followers


@feature(either("by a verified account"))
@of_turn
def verified(e: Evidence, turn: Turn) -> float:
    """Whether the author's account is verified."""
    account = e.document.account
    return nan if account is None or account.verified is None else account.verified


@feature(either("by the author of the story's first article"))
@of_turn
def wrote_article(e: Evidence, turn: Turn) -> float:
    """Whether the byline of the story's first article gives the author's name."""
    # Only the first article: the others may have joined the story after this post arrived.
    bylines = [article.author for article in e.target.articles[:1] if article.author]
    return is_credited(e.document, bylines) if bylines else nan
