"""Features of a story's own posts. Each is missing for any other pair."""

from collections.abc import Callable
from functools import partial, wraps
from math import log, nan

from citeworthy.model.records import DAY
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.features.phrases import UNSAID, bands, either, record, span
from citeworthy.ranking.features.registry import Compute, declare_feature
from citeworthy.ranking.statistics.turns import Turn

feature = partial(declare_feature, "story_posts", when="is_member")

_FIRST_PERSON = ("i", "me", "my")
_SECOND_PERSON = ("you", "your", "yours")
# Added to a post's length, so that the shares in a very short one are not extreme.
_PADDING = 5


def of_turn(compute: Callable[[Evidence, Turn], float]) -> Compute:
    """A feature that is worked out only for a story's post."""

    @wraps(compute)
    def if_post(e: Evidence) -> float:
        turn = e.statistics.discussions.turn(e.pair)
        return compute(e, turn) if turn.role else nan

    return if_post


@feature(
    bands(
        "posts at this point in a discussion are seldom cited",
        -4,
        None,
        -2,
        "posts at this point in a discussion are often cited",
    ),
    trend=1,
    learned=True,
)
@of_turn
def place_record(e: Evidence, turn: Turn) -> float:
    """The log-odds of a citation for an opening, comment or reply about this early in a story."""
    rate = e.statistics.discussions.usual_rate(turn)
    return log(rate / (1 - rate))


@feature(either("answers a post from outside the discussion"))
@of_turn
def stray_reply(e: Evidence, turn: Turn) -> float:
    """Whether it replies to a post that is not among the story's."""
    return turn.role == "stray"


@feature(either("others had answered that post already", "the first answer to a post"))
@of_turn
def earlier_replies(e: Evidence, turn: Turn) -> float:
    """Earlier replies to the same post."""
    return turn.earlier_replies


@feature(bands("answers a short post", 30, None, 200, "answers a long post"))
@of_turn
def parent_length(e: Evidence, turn: Turn) -> float:
    """Words in the post that it replies to."""
    return turn.parent_words


@feature(bands(lambda s: f"{span(s)} after a post that you cited for this story"), learned=True)
@of_turn
def since_story_cited(e: Evidence, turn: Turn) -> float:
    """Seconds since the story's newest cited post."""
    return e.statistics.discussions.citations("story", e.target.id).since(e.pair.arrival.time)


@feature(bands(None, 0, lambda s: f"posted {span(s)} after the story began"))
@of_turn
def story_age(e: Evidence, turn: Turn) -> float:
    """Seconds since the story's own time."""
    return e.pair.arrival.time - e.target.time.timestamp() if e.target.time else nan


@feature(UNSAID)
@of_turn
def weekday(e: Evidence, turn: Turn) -> float:
    """The day of its arrival in UTC, from 0 for Monday."""
    # The epoch began on a Thursday.
    return (e.pair.arrival.time // DAY + 3) % 7


@feature(bands("a new subject", 0.15, None, 0.5, "its headline repeats that of a recent story"))
@of_turn
def headline_echo(e: Evidence, turn: Turn) -> float:
    """The share of terms that the opening post's headline has in common with a recent one."""
    return turn.echo


@feature(bands(None, 0.5, "its author lately opened another discussion under much this headline"))
@of_turn
def cross_posted(e: Evidence, turn: Turn) -> float:
    """The share of terms that an opening post's headline shares with a recent one by its author."""
    return turn.own_echo


@feature(bands("posted in a lull", 0.5, None, 10, "posted while the discussion was busy"))
@of_turn
def story_pace(e: Evidence, turn: Turn) -> float:
    """The story's posts over about the last hour."""
    return turn.pace


@feature(record("this story's posts"), trend=1, learned=True)
@of_turn
def story_lift(e: Evidence, turn: Turn) -> float:
    """Logarithm of the story's citations over those that its judged posts' places would bring."""
    return e.statistics.discussions.citations("story", e.target.id).lift


@feature(
    bands("begins like posts you pass over", -0.1, None, 0.1, "begins like posts you cite"),
    trend=1,
    learned=True,
)
@of_turn
def lead_wording(e: Evidence, turn: Turn) -> float:
    """How much its headline and first terms are like those of cited posts, in log-odds."""
    return e.statistics.discussions.lead_logit(e.pair.arrival)


@feature(bands(None, 3, "written in the first person"))
@of_turn
def first_person(e: Evidence, turn: Turn) -> float:
    """How many in a hundred of its words are "I", "me" or "my"."""
    return _percentage(e.pair.arrival.body_words, _FIRST_PERSON)


@feature(bands(None, 2, "speaks to someone directly"))
@of_turn
def second_person(e: Evidence, turn: Turn) -> float:
    """How many in a hundred of its words are "you" or "your"."""
    return _percentage(e.pair.arrival.body_words, _SECOND_PERSON)


@feature(UNSAID)
@of_turn
def word_variety(e: Evidence, turn: Turn) -> float:
    """Distinct words for each word."""
    return len(set(e.pair.arrival.body_words)) / (e.analysis.body_length + _PADDING)


@feature(UNSAID)
@of_turn
def word_length(e: Evidence, turn: Turn) -> float:
    """Letters for each word."""
    return sum(map(len, e.pair.arrival.body_words)) / (e.analysis.body_length + _PADDING)


@feature(either("links to one of the story's articles", "does not link to the story"))
@of_turn
def links_story(e: Evidence, turn: Turn) -> float:
    """Whether a post that was tied to the story links to one of its articles."""
    return any(tie.how == "link" for tie in e.pair.ties) if turn.post else nan


@feature(bands("only loosely tied to the story", 0.5, None), trend=1)
@of_turn
def story_tie(e: Evidence, turn: Turn) -> float:
    """The strength of the surest tie that brought it into the story."""
    return max(tie.strength for tie in e.pair.ties) if turn.post and e.pair.ties else nan


def _percentage(words: list[str], counted: tuple[str, ...]) -> float:
    return 100 * sum(map(words.count, counted)) / (len(words) + _PADDING)
