import json
import subprocess
import sys

import pytest

from citeworthy import Assessment, InputError, Judgment, evaluate, replay
from tests.support.streams import ADA, Stream, at, doc, make_stream, write_lines


def test_measures_of_a_run_worked_out_on_paper(tmp_path):
    judgments = [Judgment("ada", n, "useful", at(9)) for n in "0134"]
    stream = Stream([ADA], [doc(n, "") for n in range(6)], judgments, "negative")
    answers = [("0", 1, "vital"), ("1", 0.9, "vital"), ("2", 0.5, "useful"), ("3", 0.5, "neutral")]
    run = write_lines(tmp_path / "run", [Assessment("ada", *answer) for answer in answers])
    assert evaluate(stream.write(tmp_path / "d", test_from=at(1)), run) == pytest.approx(
        {
            "positives": 3,
            "pairs": 3,
            "candidate_recall": 2 / 3,
            "ap": (1 + 2 / 3) / 3,
            "f1": 2 / 5,
            "max_f1": 2 / 3,
            "mean_ap": (1 + 2 / 3) / 3,
            "hits_shown": 2 / 3,
        }
    )


def test_mean_ap_weighs_targets_alike_and_garbage_is_not_shown(tmp_path):
    hits = [("ada", "0"), ("ada", "1"), ("bo", "0")]
    judgments = [Judgment(*pair, "useful", at(9)) for pair in hits]
    stream = Stream([ADA], [doc(n, "") for n in range(2)], judgments, "negative")
    answers = [Assessment("ada", n, 0.9, "vital") for n in "01"]
    answers += [Assessment("bo", "1", 0.2, "neutral"), Assessment("bo", "0", 0.1, "garbage")]
    folder = stream.write(tmp_path / "d", test_from=at(0))
    measures = evaluate(folder, write_lines(tmp_path / "run", answers))
    assert (measures["mean_ap"], measures["hits_shown"]) == pytest.approx((3 / 4, 2 / 3))


def test_an_empty_run_scores_nothing_and_a_bad_one_is_refused(tmp_path):
    folder = make_stream(5, size=30).write(tmp_path / "d")
    assert evaluate(folder, write_lines(tmp_path / "run", []))["ap"] == 0
    with pytest.raises(InputError, match="run, line 1: missing the field 'score'"):
        evaluate(folder, write_lines(tmp_path / "run", [{"target": "a", "document": "1"}]))


def graded(folder, unjudged):
    make_stream(5, size=60, unjudged=unjudged).write(folder, test_from=at(20))
    return [Assessment(a.target, a.document, round(a.score, 1), a.grade) for a in replay(folder)]


def keyed(folder, name, key, run):
    make_stream(5, size=1).write(folder)
    write_lines(folder / f"{name}.jsonl", key)
    return run


@pytest.mark.parametrize(
    "prepare",
    [
        lambda folder: graded(folder, "ignore"),
        lambda folder: graded(folder, "negative"),
        lambda folder: keyed(
            folder,
            "hidden-tags",
            [{"document": n, "tags": ["x", "y"]} for n in "1234"],
            [{"document": str(n), "tags": ["a"] * n**2 + ["Y"]} for n in range(4)],
        ),
        lambda folder: keyed(
            folder,
            "true-stories",
            [{"document": str(n), "story": f"s{n % 3}"} for n in range(12)],
            [{"document": str(n), "story": str(10 + n % 2)} for n in range(9)],
        ),
    ],
    ids=["ignore", "negative", "tags", "stories"],
)
def test_evaluate_prints_what_the_independent_scorer_does(tmp_path, shared, cli, prepare):
    folder = tmp_path / "dataset"
    run = write_lines(tmp_path / "run", prepare(folder))
    theirs = subprocess.check_output([sys.executable, shared / "tools/score.py", folder, run])
    assert json.loads(cli("evaluate", folder, run, "--json").stdout) == json.loads(theirs)
