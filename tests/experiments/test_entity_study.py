from itertools import pairwise, product
from math import log, log2

import pytest

from citeworthy import Dataset, Mention, Target, replay
from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.experiments.papers.entities import classifiers
from citeworthy.experiments.papers.entities.features import (
    NAMES,
    PairText,
    Timeline,
    static_features,
)
from citeworthy.experiments.papers.entities.methods import CONFIGURATIONS
from citeworthy.experiments.papers.entities.recording import Recording
from citeworthy.experiments.papers.entities.study import report, run_all
from citeworthy.model.records import HOUR, Relations
from citeworthy.ranking.statistics.bursts import Bursts, burst_levels
from tests.support.streams import at, doc, make_stream

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _small_forests(monkeypatch):
    monkeypatch.setattr(classifiers, "_TREES", 3)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    stream = make_stream(4, size=130, unjudged="ignore")
    return stream.write(tmp_path_factory.mktemp("kba") / "data", test_from=at(-100))


def test_the_features_of_a_worked_example():
    relations = Relations(incoming=("Bo", "Cy"), mutual=("tide",))
    target = Target("ada", "entity", "Ada", relations=relations, reference="Ada met Bo")
    document = doc(1, "Ada met Bo\n\ntide tide", title="Ada won")
    mentions = [Mention("Ada", True, 0, 3), Mention("Ada", False, 0, 3)]
    timeline = Timeline()
    for hour in (0, 30, 40, 40):
        timeline.add(hour * HOUR)
    pair_text = PairText(Pair(Arrival(1, 0, document), "ada", mentions))
    values = dict(zip(NAMES, static_features(pair_text, target, timeline), strict=False))
    assert values == pytest.approx(
        {
            "has_title": 1,
            "word_count": 7,
            "distinct_words": 5,
            "entropy": -(4 / 7 * log2(2 / 7) + 3 / 7 * log2(1 / 7)),
            "tf_title": 1 / 2,
            "tf_document": 2 / 7,
            "snippet_coverage": 5 / 7,
            "tf_incoming": 1 / 2 / 7,
            "tf_outgoing": float("nan"),
            "tf_mutual": 2 / 7,
            "kleinberg_1h": 0,
            "match_24h": 2,
            "reference_similarity": 6 / (5 * 17) ** 0.5,
        },
        nan_ok=True,
    )


def test_the_automaton_agrees_with_trying_every_path():
    counts, quiet = [1, 9, 30, 2], Bursts().after(0, 50)

    def cost(path):
        total = 0
        for step, (count, (old, state)) in enumerate(zip(counts, pairwise(path), strict=False), 1):
            expected = (sum(counts[:step]) + 1) / (51 + step) * 2**state
            total += log(74 + step) * max(0, state - old) + expected - count * log(expected)
        return total + quiet.costs[path[0]]

    state = quiet
    for length, count in enumerate(counts, 1):
        state = state.after(count)
        paths = ((0, *rest) for rest in product(range(9), repeat=length))
        assert state.level == min(paths, key=cost)[-1]


def test_a_burst_rises_then_falls_and_later_counts_change_no_earlier_level():
    timeline, signs, counts = Timeline(), [], [1, 0] * 30 + [20, 6]
    for hour, count in enumerate(counts):
        for _ in range(count):
            timeline.add(hour * HOUR)
        signs.append(timeline.kleinberg)
    assert signs[-3] == 0 and signs[-2] > -signs[-1] > 0
    assert burst_levels(counts)[:-2] == burst_levels(counts[:-2])


@pytest.mark.parametrize(
    "method",
    [
        "kba-single",
        "kba-two-step-vital-snippet",
        "kba-vital-vs-others-useful-document",
        "kba-combine-scores-useful-snippet",
    ],
)
def test_the_study_runs_what_replay_runs(folder, method):
    recording = Recording()
    list(replay(folder, method=recording.method))
    expected = list(replay(folder, method=method, batch_size=17))
    assert list(recording.run(*CONFIGURATIONS[method], Dataset(folder).settings)) == expected
    assert len({answer.score for answer in expected}) > 5


def test_the_report_has_every_run(folder):
    runs = run_all(Dataset(folder))
    page = report(Dataset(folder), runs)
    assert len(runs) == 22
    assert all(f"<td>{name}<" in page for name in runs)
    assert page.count("<img") == 6
    assert runs["kba-single"].measures() != runs["kba-single-useful-document"].measures()


def test_mentions_in_quoted_lines_are_shares_of_all_the_words():
    document, timeline = doc(1, "> Ada Ada Ada\nYes"), Timeline()
    mentions = [Mention("Ada", False, start, start + 3) for start in (2, 6, 10)]
    timeline.add(0)
    pair_text = PairText(Pair(Arrival(1, 0, document), "ada", mentions))
    values = static_features(pair_text, Target("ada", "entity", "Ada"), timeline)
    assert values[NAMES.index("tf_document")] == 3 / 4
