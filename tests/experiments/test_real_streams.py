"""Guards against a broken model. `make quality` gives the figures themselves."""

import runpy

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score

from citeworthy import evaluate, replay
from citeworthy.ranking.examples import level
from citeworthy.ranking.shipped import shipped
from tests.support import ROOT
from tests.support.streams import write_lines

pytestmark = pytest.mark.slow


def test_reuters_is_graded_far_better_than_by_its_names(shared, tmp_path):
    folder = shared / "data/reuters"
    measures = evaluate(folder, write_lines(tmp_path / "run", replay(folder)))
    assert measures["candidate_recall"] > 0.98
    assert measures["ap"] > 0.9
    assert measures["f1"] > 0.8


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(ROOT / "scripts/train_shipped.py"))


def test_the_shipped_model_for_posts_is_the_one_that_the_script_builds(shared, script):
    threads = script["examples_before_test"](shared / "data/optech-threads")
    rebuilt = script["grow_for_posts"](threads).margins(threads.rows)
    # Another processor may round differently, and so grow slightly different trees.
    assert np.abs(rebuilt - shipped().posts.margins(threads.rows)).mean() < 0.1


def test_the_shipped_model_for_names_fits_todays_features(shared, script):
    # Building this one again would take a minute.
    news = script["examples_before_test"](shared / "data/wikinews")
    scores, hits = expit(shipped().margins(news.rows, "useful")), news.levels >= level("useful")
    assert average_precision_score(hits, scores) > 0.73
    assert scores.sum() == pytest.approx(hits.sum(), rel=0.25)
