"""Whether a document is about something other than its target. Only then may it be hidden.

This is a rule and not a trained model, so that skips and silence cannot teach it. Whatever it is
unsure of is shown, and the score ranks it low.
"""

import numpy as np

from citeworthy.ranking.examples import Flags
from citeworthy.ranking.features import COLUMN, Matrix

# A document that gives no name is shown if one of these features reaches its limit.
_SIGNS_OF_TARGET = {
    "name_words": 0.9,
    "like_description": 0.12,
    "like_cited": 0.04,
    "thread_subject": 0.3,
    "own_account": 1.0,
    "by_hashtag": 0.01,
}


def is_off_target(rows: Matrix) -> Flags:
    """The rows that are like the editor's marks, name another target, or hardly touch this one.

    What a query asks for is hidden only by the editor's marks.
    """

    def reaches(name: str, limit: float = 1.0) -> Flags:
        return np.greater_equal(rows[:, COLUMN[name]], limit)

    has_sign = np.any([reaches(*sign) for sign in _SIGNS_OF_TARGET.items()], axis=0)
    names_rival = reaches("rival_named") & ~reaches("in_full")
    is_faint = reaches("off_topic") | (reaches("unnamed") & ~has_sign)
    off_target: Flags = reaches("namesake") | ((names_rival | is_faint) & ~reaches("by_query"))
    return off_target
