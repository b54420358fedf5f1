"""Model A's confidence in each post, which Model B's similarities are made from."""

from math import inf

import numpy as np
from msgspec import Struct

from citeworthy.candidates.pairs import Pair
from citeworthy.experiments.papers.forest import Forest
from citeworthy.experiments.papers.stories.forests import fit_forest
from citeworthy.index.tables import Table
from citeworthy.model.storage import TALLIES, KeyValueStore
from citeworthy.ranking.features import Matrix
from citeworthy.ranking.statistics.history import History

_FIRST_TRAINING, _LAST_TRAINING = 25, 25_600


class Example(Struct, array_like=True):
    """A post's features at its arrival, and its outcome once that is known."""

    arrived: float = 0.0
    row: bytes = b""
    hit: bool = False


class Examples(Struct, array_like=True):
    """The outcomes so far, by pair."""

    known: dict[str, Example] = {}


class Learned(Struct, array_like=True):
    """The forest, and the number of outcomes at which it is next fitted."""

    forest: Forest | None = None
    due: int = _FIRST_TRAINING


class Confidence:
    """A forest that only ever scores posts that came after those it was trained on.

    The thesis trains it on the first quarter of its data. A stream has no known end, so this one
    is trained each time the outcomes double, and then left as it is.
    """

    def __init__(self, storage: KeyValueStore, history: History, trees: int) -> None:
        self._history, self._trees = history, trees
        self._waiting = Table(storage, "model b posts", Example, keep_days=365)
        self._examples = Table(storage, TALLIES, Examples, keep_days=inf)
        self._learned = Table(storage, TALLIES, Learned, keep_days=inf)

    def of(self, pair: Pair, row: Matrix) -> float:
        """The share of the trees that would cite a post; 0 until there are any."""
        learned = self._learned.get("model b forest", self._history.now)
        if learned.due <= _LAST_TRAINING:
            example = Example(pair.arrival.time, row.astype("<f4").tobytes())
            self._waiting.put(_key(pair), example, self._history.now)
        return float(learned.forest.probabilities(row[None], [1])[0, 0]) if learned.forest else 0.0

    def learn(self, pair: Pair, hit: bool) -> None:
        """Take in an outcome, and train if that is due."""
        now = self._history.now
        due = self._learned.get("model b forest", now).due
        if due > _LAST_TRAINING or not (post := self._waiting.get(_key(pair), now)).row:
            return
        known = self._examples.edit("model b outcomes", now).known
        known[_key(pair)] = Example(post.arrived, post.row, hit)
        if len(known) >= due:
            forest = self._train(list(known.values()))
            self._learned.put("model b forest", Learned(forest, 2 * due), now)
            if due == _LAST_TRAINING:
                known.clear()

    def save(self) -> None:
        """Write what has changed to the store."""
        for table in (self._waiting, self._examples, self._learned):
            table.save()

    def _train(self, examples: list[Example]) -> Forest | None:
        # Citations come sooner than silence, so unsettled days would seem to be all hits.
        settled = max((each.arrived for each in examples if not each.hit), default=inf)
        examples = [each for each in examples if each.arrived <= settled]
        rows = np.array([np.frombuffer(each.row, "<f4") for each in examples])
        fitted = fit_forest(rows, np.array([each.hit for each in examples]), self._trees)
        return Forest.of(fitted.forest) if fitted else None


def _key(pair: Pair) -> str:
    return f"{pair.target}\n{pair.document.id}"
