"""How well sentences are ranked and recognised: python benchmarks/pages_passages.py DATA_FOLDER

The targets of `wikipedia-sources` are split in two by a hash of their names. The features were
chosen on the tuning half, whose own cases are answered by cross-validation. The held-out half is
answered with weights fitted to the tuning half. The shipped weights are fitted to every case, so
they are not used here.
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
HELD_OUT = -1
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
    hashes = {case.id: crc32(case.name.encode()) for case, _ in cases}
    folds = {case: HELD_OUT if number % 2 else number % FOLDS for case, number in hashes.items()}
    tuning = {case for case, fold in folds.items() if fold != HELD_OUT}
    examples = {
        case.id: (t.features(), np.array([true.holds(s.start, s.end) for s in t.sentences]))
        for case, t in cases
        if case.id in tuning and (true := truth[case.id]).when == "before"
    }
    weights = {
        fold: fit_weights([each for case, each in examples.items() if folds[case] != fold])
        for fold in (*range(FOLDS), HELD_OUT)
    }
    runs = {
        "baseline": [baseline(case, text) for case, text in cases],
        "Citeworthy": [ranked(c, text, weights[folds[c.id]]) for c, text in cases],
    }
    halves = {"tuning": tuning, "held out": truth.keys() - tuning, "both": truth.keys()}
    tables.head("Method", "Half", "Cases", *(f"`{name}`" for name in MEASURES))
    measured = {}
    for method, run in runs.items():
        for half, ids in halves.items():
            figures = measured[method, half] = measure_passages([truth[each] for each in ids], run)
            tables.row(method, half, figures["cases"], *(f"{figures[m]:.3f}" for m in MEASURES))
    for name in MEASURES:
        goals.record(f"wikipedia-sources {name}", measured["Citeworthy", "both"][name])
    goals.record("wikipedia-sources held out hit@1", measured["Citeworthy", "held out"]["hit@1"])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
