"""How well sentences are ranked and recognised: python benchmarks/pages_passages.py DATA_FOLDER

The targets of `wikipedia-sources` are split in two by a hash of their names. The features were
chosen on the tuning half and the shipped weights are fitted to it, so its own cases are answered by
cross-validation. The held-out half is answered with the shipped weights.
"""

import sys
from pathlib import Path
from zlib import crc32

import goals
import numpy as np
import tables

from citeworthy import Dataset
from citeworthy.experiments.measures import read_answers
from citeworthy.experiments.passages import (
    RankedPassage,
    RankedPassages,
    TruePassages,
    analysed_cases,
    measure_passages,
    ranked,
)
from citeworthy.ranking.pages.model import fit_weights

FOLDS = 5
MEASURES = ("hit@1", "hit@3", "known_auc")


def baseline(case, text) -> RankedPassages:
    """Prose with a word of the name first; known is the share of its words that the page has."""
    features = text.features()
    order = np.argsort(~(features["prose"] & (features["name_share"] > 0)), kind="stable")
    pairs = ((text.sentences[n], text.matches[n]) for n in order)
    return RankedPassages(case.id, [RankedPassage(s.start, s.end, m.in_page) for s, m in pairs])


def main(data: Path) -> None:
    dataset = Dataset(data / "wikipedia-sources")
    truth = {t.case: t for t in read_answers(dataset.table("true-passages"), TruePassages)}
    cases = list(analysed_cases(dataset))
    folds = {c.id: crc32(c.name.encode()) % FOLDS for c, _ in cases if not c.is_held_out}
    examples = {
        case.id: (t.features(), np.array([true.holds(s.start, s.end) for s in t.sentences]))
        for case, t in cases
        if case.id in folds and (true := truth[case.id]).when == "before"
    }
    weights = {
        fold: fit_weights([each for case, each in examples.items() if folds[case] != fold])
        for fold in range(FOLDS)
    }
    runs = {
        "baseline": [baseline(case, text) for case, text in cases],
        "Citeworthy": [ranked(c, text, weights.get(folds.get(c.id))) for c, text in cases],
    }
    halves = {"tuning": folds.keys(), "held out": truth.keys() - folds.keys(), "both": truth.keys()}
    tables.head("Method", "Half", "Cases", *(f"`{name}`" for name in MEASURES))
    for method, run in runs.items():
        for half, ids in halves.items():
            figures = measure_passages([truth[each] for each in ids], run)
            tables.row(method, half, figures["cases"], *(f"{figures[m]:.3f}" for m in MEASURES))
    for name in MEASURES:
        goals.record(f"wikipedia-sources {name}", figures[name])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
