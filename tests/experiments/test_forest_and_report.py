import msgspec
import numpy as np
from sklearn.ensemble import RandomForestClassifier

from citeworthy.experiments.papers.forest import Forest
from citeworthy.experiments.papers.report import Report


def test_an_exported_forest_answers_as_scikit_learn_does():
    random = np.random.default_rng(0)
    rows = random.normal(size=(400, 5)).astype(np.float32)
    levels = (rows[:, 0] > 0) + 2 * (rows[:, 0] + rows[:, 1] > 1.5)
    rows[random.random(rows.shape) < 0.1] = np.nan
    fitted = RandomForestClassifier(10, min_samples_leaf=3, random_state=0)
    fitted.fit(rows[:300], levels[:300])
    forest = msgspec.msgpack.decode(msgspec.msgpack.encode(Forest.of(fitted)), type=Forest)
    answers = forest.probabilities(rows[300:], [*fitted.classes_, 9])
    assert np.allclose(answers[:, :-1], fitted.predict_proba(rows[300:]), atol=1e-6)
    assert not answers[:, -1].any()


def test_a_report_holds_its_plots_and_keeps_text_as_text():
    report = Report("<b>")
    report.table(["<b>"], [["<b>", 1200, 0.5, None]])
    report.precision_recall("<b>", {"$\\oops$": ([0.9, 0.2, -np.inf], [True, False, True])})
    page = report.html()
    assert "<b>" not in page
    assert all(part in page for part in ("1,200", "0.500", "data:image/svg+xml"))
