"""Print each quality figure beside the rule baseline: python benchmarks/quality.py DATA_FOLDER

Names of datasets may follow, to run only those.
Each replay is a process of its own, so that its time and peak memory are the user's.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
import numpy as np
from costs import cost_of

from citeworthy import Assessment, Dataset, Document
from citeworthy.evaluation.grades import Marked, mark
from citeworthy.history.threads import thread_of

RESAMPLES = 1_000


class Row(NamedTuple):
    dataset: str
    goals: dict[str, float | None]
    withheld: bool = False


ROWS = [
    Row("reuters", {"ap": 0.90, "f1": 0.82, "candidate_recall": None}),
    Row("reuters", {"ap": 0.70, "f1": None}, withheld=True),
    Row("optech-topics", {"ap": 0.16, "f1": 0.26, "candidate_recall": 0.80}),
    Row("replab", {"accuracy": 0.91, "candidate_recall": 0.99}),
    Row("wikinews", {"ap": 0.80, "f1": None, "candidate_recall": None}),
    Row("optech-threads", {"ap": 0.44, "f1": 0.46}),
    Row("blog-comments", {"ap": 0.13, "f1": None}),
]


def replay(folder: Path, method: str, scratch: Path) -> tuple[list[Assessment], str]:
    """A run, and what it cost."""
    out = scratch / "run.jsonl"
    spent = cost_of("replay", folder, "--method", method, "--out", out)
    cost = f"{spent.seconds:.0f} s, {spent.megabytes:.0f} MB"
    return msgspec.json.Decoder(Assessment).decode_lines(out.read_bytes()), cost


def without_judgments(dataset: Dataset, scratch: Path) -> Path:
    folder = scratch / "withheld"
    folder.mkdir()
    for path in dataset.files():
        if path != dataset.table("judgments"):
            (folder / path.name).symlink_to(path.resolve())
    return folder


def with_intervals(marked: Marked, groups: dict[str, str]) -> dict[str, str]:
    """Each measure with its 95% interval. A thread's pairs, or a document's, are drawn together."""
    names, group_of = np.unique([groups[d] for d in marked.documents], return_inverse=True)
    random, equal = np.random.default_rng(0), np.full(len(names), 1 / len(names))
    draws = [
        marked.measures(random.multinomial(len(names), equal)[group_of].astype(float))
        for _ in range(RESAMPLES)
    ]
    intervals = {}
    for name, value in marked.measures().items():
        low, high = np.percentile([draw[name] for draw in draws], [2.5, 97.5])
        intervals[name] = f"{value:.3f} ({low:.3f}-{high:.3f})"
    return intervals


def report(row: Row, data: Path, scratch: Path) -> None:
    dataset = Dataset(data / row.dataset)
    folder = without_judgments(dataset, scratch) if row.withheld else dataset.folder
    groups = {d.id: thread_of(d) or d.id for d in dataset.records(Document)}
    (run, cost), (baseline, _) = (replay(folder, method, scratch) for method in ("default", "rule"))
    ours, rule = (with_intervals(mark(dataset, each), groups) for each in (run, baseline))
    label = f"`{row.dataset}`" + ", judgments withheld" * row.withheld
    for measure, goal in row.goals.items():
        cells = (label, measure, ours[measure], rule[measure], f"{goal:.2f}" if goal else "", cost)
        print(f"| {' | '.join(cells)} |", flush=True)
        label = cost = ""


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if not Path(sys.argv[1]).is_dir():
        sys.exit(
            f"no folder {sys.argv[1]}: give the labelled streams with make quality DATA=FOLDER"
        )
    print("| Dataset | Measure | Citeworthy | Rule | Goal | Replay |\n|---|---|---|---|---|---|")
    for row in (row for row in ROWS if row.dataset in (sys.argv[2:] or [row.dataset])):
        with TemporaryDirectory() as scratch:
            report(row, Path(sys.argv[1]), Path(scratch))
