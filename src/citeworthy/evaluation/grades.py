"""The measures of a run of grades."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from citeworthy.errors import InputError
from citeworthy.records import Assessment, Document, Judgment
from citeworthy.sources.datasets import Dataset


class Marked(Struct, frozen=True):
    """Each pair that counts, beside the truth. One that the run left out has a score of NaN."""

    documents: list[str]
    scores: NDArray[np.float64]
    chosen: NDArray[np.bool_]
    hits: NDArray[np.bool_]
    all_judged: bool

    def measures(self, weights: NDArray[np.float64] | None = None) -> dict[str, float]:
        """The measures, with each pair counted `weights` times, as a bootstrap needs."""
        weights = np.ones(len(self.hits)) if weights is None else weights
        positives = weights[self.hits].sum()
        scored = np.flatnonzero(~np.isnan(self.scores) & (weights > 0))
        order = scored[np.argsort(-self.scores[scored], kind="stable")]
        # Pairs with the same score come in at the same cutoff, as one step of the curve.
        steps = np.diff(self.scores[order], append=-np.inf) != 0
        found = np.cumsum((weights * self.hits)[order])[steps]
        returned = np.cumsum(weights[order])[steps]
        right, chosen = weights[self.chosen & self.hits].sum(), weights[self.chosen].sum()
        measures = {
            "candidate_recall": found.max(initial=0) / positives,
            "ap": (np.diff(found, prepend=0) * found / returned).sum() / positives,
            "f1": 2 * right / (chosen + positives),
            "max_f1": (2 * found / (returned + positives)).max(initial=0),
        }
        if self.all_judged:
            measures["accuracy"] = np.average(self.chosen == self.hits, weights=weights)
        counts = {"positives": round(positives), "pairs": round(weights[scored].sum())}
        return counts | {name: float(value) for name, value in measures.items()}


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
        documents=[document for _, document in pairs],
        scores=np.array([answers[pair].score if pair in answers else np.nan for pair in pairs]),
        chosen=np.array([pair in answers and is_hit(answers[pair].grade) for pair in pairs]),
        hits=np.array([truth.get(pair, False) for pair in pairs]),
        all_judged=all_judged,
    )
