"""An index from key terms to stories, in which a look-up costs the same however many there are."""

from collections.abc import Container, Iterable
from heapq import nlargest
from math import log

from msgspec import Struct

from citeworthy.history.tables import Shelf, Table
from citeworthy.records import DAY

_STORIES_A_TERM = 10
_WEIGHT_FADES = 3 * DAY


class _Postings(Struct, array_like=True, gc=False):
    stories: dict[str, tuple[float, float]] = {}
    """The term's weight in each story, and when that was noted."""


class StoryIndex:
    """A term leads only to a few stories: those in which it weighs most, the older ones less."""

    def __init__(self, shelf: Shelf, name: str, *, lasts: float) -> None:
        self._table = Table(shelf, name, _Postings, keep_days=lasts / DAY)
        self._lasts = lasts

    def add(self, story: str, terms: Iterable[tuple[int, float]], now: float) -> None:
        """Let a story be found by these weighted terms."""
        for term, weight in terms:
            postings = self._table.get(str(term), now)
            stories = postings.stories
            if story in stories and stories[story][1] > now - DAY:
                continue
            stories[story] = (weight, now)
            if len(stories) > _STORIES_A_TERM:
                claims = [(log(w) + time / _WEIGHT_FADES, s) for s, (w, time) in stories.items()]
                del stories[min(claims)[1]]
            self._table.put(str(term), postings, now)

    def best(
        self,
        terms: Iterable[tuple[int, float]],
        now: float,
        most: int,
        *,
        at_least: float = 0.0,
        among: Container[str] | None = None,
    ) -> list[str]:
        """The stories whose key terms have the largest dot product with these."""
        sums: dict[str, float] = {}
        since, postings, so_far = now - self._lasts, self._table.get, sums.get
        for term, amount in terms:
            for story, (weight, time) in postings(str(term), now).stories.items():
                if time >= since:
                    sums[story] = so_far(story, 0.0) + weight * amount
        wanted = [
            (total, story)
            for story, total in sums.items()
            if total >= at_least and (among is None or story in among)
        ]
        return [story for _, story in nlargest(most, wanted)]

    def save(self) -> None:
        """Write what has changed to the shelf."""
        self._table.save()
