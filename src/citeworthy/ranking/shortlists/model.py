"""A logistic regression for "the next edition cites this document".

It starts from shipped weights, and the editor's closed editions teach a correction to them.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from zlib import crc32

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from citeworthy.model.results import Reason
from citeworthy.ranking.shortlists.features import COLUMN, FEATURES, Described, Rows

LAYOUT = crc32(" ".join(COLUMN).encode()).to_bytes(4)
"""Begins packed examples, so that those with other features are known."""

_PENALTY = 4.0
# How much an editor cites at all says nothing about the order, so it is learned at once.
_CONSTANT_PENALTY = 0.1
_MOST_STEPS = 30
_EXAMPLES_OF_AN_EDITION = 400
_DOCUMENTS_THAT_COUNT = 5
_NEGLIGIBLE = 0.1
_MOST_REASONS = 3


class ShippedWeights(Struct, frozen=True):
    """By feature, for documents with a score and without. scripts/train_shipped.py fits them."""

    scored: dict[str, float]
    unscored: dict[str, float]


@cache
def _shipped() -> Rows:
    content = (files(__package__) / "weights.json").read_bytes()
    shipped = msgspec.json.decode(content, type=ShippedWeights)
    return np.array(
        [
            [fitted[each.name] if each.weight is None else each.weight for each in FEATURES]
            for fitted in (shipped.scored, shipped.unscored)
        ]
    )


class ShortlistModel(Struct, frozen=True):
    """The shipped weights, plus a `correction` for each feature."""

    correction: tuple[float, ...] = (0.0,) * len(FEATURES)

    def contributions(self, rows: Rows) -> Rows:
        """Each feature's share of each row's log-odds."""
        weights = _shipped() + self.correction
        shares: Rows = rows * weights[rows[:, COLUMN["unscored"]].astype(np.intp)]
        return shares

    def margins(self, rows: Rows) -> Rows:
        """The log-odds of a citation."""
        margins: Rows = self.contributions(rows).sum(axis=1)
        return margins

    def reasons(self, values: Rows, row: Rows) -> tuple[Reason, ...]:
        """What speaks for a document, the weightiest first, and then what speaks against it."""
        [shares] = self.contributions(row[None]).tolist()
        unsaid = _unsaid(values)
        said = [
            Reason(text, min(share, 0.0) if feature.caveat else share)
            for feature, value, share in zip(FEATURES, values.tolist(), shares, strict=True)
            if feature.say
            and feature.name not in unsaid
            and (feature.caveat or share >= _NEGLIGIBLE)
            and (text := feature.say(value))
        ]
        said.sort(key=lambda reason: -reason.weight)
        return tuple(each for n, each in enumerate(said) if n < _MOST_REASONS or each.weight <= 0)


def _unsaid(values: Rows) -> set[str]:
    """The reasons that others would contradict or repeat."""
    passed, outlets, voices = (values[COLUMN[name]] for name in ("passed", "outlets", "voices"))
    repeats = {"opens": passed or outlets, "voices": outlets and voices <= 2 * (outlets + 1)}
    return {name for name, is_repeat in repeats.items() if is_repeat}


def item_scores(items: NDArray[np.intp], margins: Rows) -> Rows:
    """Each item's score: the chance that any of its best few documents is cited."""
    order = np.lexsort((-margins, items))
    ordered = items[order]
    counts = np.arange(len(order)) - np.searchsorted(ordered, ordered) < _DOCUMENTS_THAT_COUNT
    chances: Rows = -np.expm1(-np.bincount(ordered, counts * np.logaddexp(0, margins[order])))
    return chances


def pack_examples(described: Described, cited: Sequence[bool]) -> bytes:
    """An edition's cited documents and their strongest rivals, as the store keeps them."""
    rows, hits = described.rows, np.array(cited, bool)
    # An edition that cites nothing from the stream says nothing about its order.
    most = _EXAMPLES_OF_AN_EDITION if hits.any() else 0
    kept = np.lexsort((-ShortlistModel().margins(rows), ~hits))[:most]
    return LAYOUT + np.column_stack([rows, hits])[kept].astype("<f4").tobytes()


def train(packed: Sequence[bytes]) -> ShortlistModel:
    """The model that some editions' examples teach."""
    values = np.frombuffer(b"".join(each[len(LAYOUT) :] for each in packed), "<f4")
    table = values.reshape(-1, len(FEATURES) + 1).astype(np.float64)
    rows, hits = table[:, :-1], table[:, -1]
    return ShortlistModel(tuple(fit(rows, hits, ShortlistModel().margins(rows)).tolist()))


def fit(rows: Rows, hits: Rows, start: Rows) -> Rows:
    """The weights, drawn towards zero, that best correct the log-odds in `start`."""
    penalty = np.full(rows.shape[1], _PENALTY)
    penalty[COLUMN["constant"]] = _CONSTANT_PENALTY
    weights = np.zeros(rows.shape[1])
    # Newton's method, in NumPy alone: loading SciPy would take longer than a whole shortlist.
    for _ in range(_MOST_STEPS):
        chances = _expit(start + rows @ weights)
        slope = rows.T @ (chances - hits) + penalty * weights
        curvature = (rows.T * (chances * (1 - chances))) @ rows + np.diag(penalty)
        step = np.linalg.solve(curvature, slope)
        weights -= step / max(1.0, abs(step).max())
        if abs(step).max() < 1e-7:
            break
    # The last digits of a matrix product vary with the number of cores.
    return weights.round(4)


def _expit(margins: Rows) -> Rows:
    chances: Rows = np.exp(-np.logaddexp(0, -margins))
    return chances
