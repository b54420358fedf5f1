"""The whole replay of `congress` for hashtags: python benchmarks/tags_replay.py DATA_FOLDER"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import goals
from costs import cost_of
from tables import head, row

from citeworthy import evaluate

MEASURES = ("hit@1", "hit@5", "hit@20", "mrr")


def main(data: Path) -> None:
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "run.jsonl")
        cost = cost_of("replay", data / "congress", "--task", "tags", "--out", out)
        figures, answered = evaluate(data / "congress", out), out.read_bytes().count(b"\n")
    head("Hidden posts", *MEASURES, "Posts answered", "Time", "Peak memory")
    scores = (f"{figures[name]:.3f}" for name in MEASURES)
    spent = (f"{cost.seconds:.0f} s", f"{cost.megabytes:.0f} MB")
    row(f"{figures['posts']:,}", *scores, f"{answered:,}", *spent)
    goals.record("congress hit@1", figures["hit@1"])
    goals.record("congress hit@5", figures["hit@5"])
    goals.record("congress seconds", cost.seconds)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
