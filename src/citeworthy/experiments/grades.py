"""The measures of a run of grades."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress
from statistics import fmean

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from citeworthy.formats.datasets import Dataset
from citeworthy.model.errors import InputError
from citeworthy.model.records import Assessment, Document, Judgment


class Marked(Struct, frozen=True):
    """Each pair that counts, beside the truth. One that the run left out has a score of NaN."""

    targets: list[str]
    documents: list[str]
    scores: NDArray[np.float64]
    chosen: NDArray[np.bool_]
    shown: NDArray[np.bool_]
    hits: NDArray[np.bool_]
    all_judged: bool

    def measures(self, weights: NDArray[np.float64] | None = None) -> dict[str, float]:
        """The measures, with each pair counted `weights` times, as a bootstrap needs."""
        weights = np.ones(len(self.hits)) if weights is None else weights
        positives = weights[self.hits].sum()
        scored = np.flatnonzero(~np.isnan(self.scores) & (weights > 0))
        found, returned = precision_recall(self.scores, self.hits, weights)
        right, chosen = weights[self.chosen & self.hits].sum(), weights[self.chosen].sum()
        measures = {
            "candidate_recall": found.max(initial=0) / positives,
            "ap": average_precision(self.scores, self.hits, weights),
            "f1": 2 * right / (chosen + positives),
            "max_f1": (2 * found / (returned + positives)).max(initial=0),
            "mean_ap": self._mean_ap(weights),
            "hits_shown": weights[self.shown & self.hits].sum() / positives,
        }
        if self.all_judged:
            measures["accuracy"] = np.average(self.chosen == self.hits, weights=weights)
        counts = {"positives": round(positives), "pairs": round(weights[scored].sum())}
        return counts | {name: float(value) for name, value in measures.items()}

    def among(self, kept: NDArray[np.bool_]) -> "Marked":
        """Some of the pairs."""
        targets, documents = (list(compress(each, kept)) for each in (self.targets, self.documents))
        flags = (self.chosen[kept], self.shown[kept], self.hits[kept])
        return Marked(targets, documents, self.scores[kept], *flags, self.all_judged)

    def _mean_ap(self, weights: NDArray[np.float64]) -> float:
        by_target = defaultdict(list)
        for row, target in enumerate(self.targets):
            by_target[target].append(row)
        return fmean(
            average_precision(self.scores[rows], self.hits[rows], weights[rows])
            for rows in map(np.array, by_target.values())
            if weights[rows] @ self.hits[rows]
        )


def precision_recall(
    scores: NDArray[np.float64], hits: NDArray[np.bool_], weights: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The hits found and the pairs returned at each cutoff. Equal scores are one step."""
    scored = np.flatnonzero(~np.isnan(scores) & (weights > 0))
    order = scored[np.argsort(-scores[scored], kind="stable")]
    steps = np.diff(scores[order], append=-np.inf) != 0
    return np.cumsum((weights * hits)[order])[steps], np.cumsum(weights[order])[steps]


def average_precision(
    scores: NDArray[np.float64], hits: NDArray[np.bool_], weights: NDArray[np.float64]
) -> float:
    """The area under that curve. A hit with no score is a miss."""
    found, returned = precision_recall(scores, hits, weights)
    return float((np.diff(found, prepend=0) * found / returned).sum() / weights[hits].sum())


def mark(dataset: Dataset, run: Iterable[Assessment]) -> Marked:
    """Set a run beside the judgments of the test period. Of repeated pairs the last counts."""
    is_hit, all_judged = dataset.settings.is_hit, dataset.settings.unjudged == "ignore"
    tested = {d.id for d in dataset.records(Document) if d.time >= dataset.test_from}
    judgments = (j for j in dataset.records(Judgment) if j.document in tested)
    truth = {(j.target, j.document): is_hit(j.grade) for j in judgments}
    if not any(truth.values()):
        raise InputError(f"{dataset.folder} has no hits from test_from on, so nothing to measure")
    answers = {(a.target, a.document): a for a in run if a.document in tested}
    pairs = list(truth if all_judged else truth | answers)
    return Marked(
        targets=[target for target, _ in pairs],
        documents=[document for _, document in pairs],
        scores=np.array([answers[pair].score if pair in answers else np.nan for pair in pairs]),
        chosen=np.array([pair in answers and is_hit(answers[pair].grade) for pair in pairs]),
        shown=np.array([pair in answers and answers[pair].grade != "garbage" for pair in pairs]),
        hits=np.array([truth.get(pair, False) for pair in pairs]),
        all_judged=all_judged,
    )
