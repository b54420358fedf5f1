"""How fast each story is rising, by the stream's clock."""

from collections import defaultdict
from math import exp

from msgspec import Struct

from citeworthy.model.records import DAY
from citeworthy.store.stories import StoredStories

_LATELY_HOURS = 6
_USUALLY_HOURS = 24
_POSTS_TO_AN_ARTICLE = 10
_SPAN = 4 * DAY


class Momentum(Struct):
    """Articles an hour, as two fading averages: a quick one and a slow one."""

    pace: float = 0.0
    usual_pace: float = 0.0

    @property
    def rise(self) -> float:
        """Positive while documents come faster than they have over the last day."""
        return self.pace - self.usual_pace

    @property
    def rank(self) -> tuple[float, float]:
        """Sorts the rising stories first, and then the others by what is left of their pace."""
        return (-max(self.rise, 0.0), -self.usual_pace)


def momenta(stored: StoredStories, now: float) -> defaultdict[str, Momentum]:
    """The momentum of every story."""
    found: defaultdict[str, Momentum] = defaultdict(Momentum)
    for story, minutes, articles, posts in stored.recent(now, _SPAN):
        hours, amount = minutes / 60, articles + posts / _POSTS_TO_AN_ARTICLE
        found[story].pace += amount * exp(-hours / _LATELY_HOURS) / _LATELY_HOURS
        found[story].usual_pace += amount * exp(-hours / _USUALLY_HOURS) / _USUALLY_HOURS
    return found
