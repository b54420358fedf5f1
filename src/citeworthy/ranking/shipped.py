"""The model that serves before the editor has judged. scripts/train_shipped.py builds it."""

from functools import cache
from importlib.resources import files

import msgspec
import numpy as np
from scipy.special import expit, logit

from citeworthy.model.records import Grade
from citeworthy.ranking.examples import Flags, Floats
from citeworthy.ranking.features import COLUMN, Matrix
from citeworthy.ranking.statistics.topic_wording import TOPIC_EVEN_ODDS, TOPIC_SLOPE
from citeworthy.ranking.trees import Trees

# Its training data holds too few bare surnames, or chance uses of a name's words, to learn their
# cost, so that is set here.
_GUESS_PENALTY = 1.0
# The trees for posts learned from forums, where the first post is the news. Of the social posts
# that comment on a story the first is nothing special, so they go by length and tie alone.
_COMMENT_LOG_ODDS, _USUAL_COMMENT, _LONG_COMMENT = -2.2, 20, 50
_TOPIC_EVEN_ODDS_OF_VITAL = 0.75


class Shipped(msgspec.Struct):
    """Trees for documents that name a target, at either bar, and for a story's own posts.

    A topic needs no trees: its log-odds rise in a line with the score of its match.
    """

    useful: Trees
    vital: Trees
    posts: Trees
    cutoff: float

    def margins(self, rows: Matrix, bar: Grade) -> Floats:
        """The log-odds that each pair reaches `bar`."""
        even = _TOPIC_EVEN_ODDS_OF_VITAL if bar == "vital" else TOPIC_EVEN_ODDS
        margins = TOPIC_SLOPE * (rows[:, COLUMN["topic_score"]].astype(np.float64) - even)
        for trees, chosen in self._by_model(rows, bar):
            margins[chosen] = trees.margins(rows[chosen])
        comments = _is_comment(rows)
        margins[comments] = _COMMENT_LOG_ODDS + _comment_shares(rows[comments]).sum(axis=1)
        margins -= _GUESS_PENALTY * _is_guess(rows) + _GUESS_PENALTY * _is_unnamed(rows)
        return margins

    def contributions(self, rows: Matrix, bar: Grade) -> Floats:
        """Each feature's share of those log-odds."""
        shares, words, related = (
            np.zeros(rows.shape),
            COLUMN["topic_words"],
            COLUMN["topic_related"],
        )
        shares[:, words] = TOPIC_SLOPE * (rows[:, words] - TOPIC_EVEN_ODDS / 2)
        shares[:, related] = TOPIC_SLOPE * (rows[:, COLUMN["topic_score"]] - rows[:, words])
        for trees, chosen in self._by_model(rows, bar):
            shares[chosen] = trees.contributions(rows[chosen])
        comments = _is_comment(rows)
        shares[comments] = _comment_shares(rows[comments])
        shares[:, COLUMN["in_full"]] -= _GUESS_PENALTY * _is_guess(rows)
        shares[:, COLUMN["unnamed"]] -= _GUESS_PENALTY * _is_unnamed(rows)
        return shares

    def step_margins(self, rows: Matrix, grade: Grade) -> Floats:
        """The log-odds that a pair is `useful` if about its target, or `vital` if useful."""
        useful = self.margins(rows, "useful")
        if grade == "useful":
            return useful
        given_useful = (expit(self.margins(rows, "vital")) / expit(useful)).clip(0.05, 0.95)
        return np.where(_in_story(rows), useful, logit(given_useful))

    def _by_model(self, rows: Matrix, bar: Grade) -> list[tuple[Trees, Flags]]:
        named, in_story = self.vital if bar == "vital" else self.useful, _in_story(rows)
        is_named = ~in_story & np.isnan(rows[:, COLUMN["topic_score"]])
        parts = ((self.posts, in_story & ~_is_comment(rows)), (named, is_named))
        return [part for part in parts if part[1].any()]


@cache
def shipped() -> Shipped:
    """The model in the package."""
    return msgspec.json.decode((files(__package__) / "shipped.json").read_bytes(), type=Shipped)


def _in_story(rows: Matrix) -> Flags:
    return np.greater(rows[:, COLUMN["in_story"]], 0)


def _is_comment(rows: Matrix) -> Flags:
    comments: Flags = (rows[:, COLUMN["story_tie"]] > 0) & (rows[:, COLUMN["title_length"]] == 0)
    return comments & _in_story(rows)


def _comment_shares(rows: Matrix) -> Floats:
    shares, length, tie = np.zeros(rows.shape), COLUMN["length"], COLUMN["story_tie"]
    shares[:, length] = np.log(rows[:, length].clip(1, _LONG_COMMENT) / _USUAL_COMMENT)
    shares[:, tie] = np.log(rows[:, tie]) / 2
    return shares


def _is_guess(rows: Matrix) -> Flags:
    guesses: Flags = rows[:, COLUMN["in_full"]] == 0
    return guesses


def _is_unnamed(rows: Matrix) -> Flags:
    return np.greater(rows[:, COLUMN["unnamed"]], 0)
