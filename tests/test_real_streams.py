"""Guards against a broken model. `make quality` gives the figures themselves."""

import runpy

import numpy as np
from conftest import ROOT
from streams import write_lines

from citeworthy import evaluate, replay
from citeworthy.grading.shipped import shipped


def test_reuters_is_graded_far_better_than_by_its_names(shared, tmp_path):
    folder = shared / "data/reuters"
    measures = evaluate(folder, write_lines(tmp_path / "run", replay(folder)))
    assert measures["candidate_recall"] > 0.98
    assert measures["ap"] > 0.9
    assert measures["f1"] > 0.8


def test_the_shipped_model_is_the_one_that_the_script_builds(shared):
    script = runpy.run_path(str(ROOT / "scripts/train_shipped.py"))
    rebuilt = script["train"](shared / "data")
    rows = script["examples_before_test"](shared / "data/wikinews").rows
    for bar in ("useful", "vital"):
        # Another processor may round differently, and so grow slightly different trees.
        assert np.abs(rebuilt.margins(rows, bar) - shipped().margins(rows, bar)).mean() < 0.1
