"""What each grading replay costs: python benchmarks/replays.py DATA_FOLDER

Within one `make bench`, the quality figures come from these same runs.
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import goals
from costs import cost_of
from once import once
from tables import head, row

from citeworthy import Dataset


class Replay(NamedTuple):
    dataset: str
    withheld: bool = False

    @property
    def label(self) -> str:
        return f"`{self.dataset}`" + ", judgments withheld" * self.withheld


BY_LIMIT = {
    "first": [Replay("reuters"), Replay("reuters", withheld=True), Replay("optech-threads")],
    "entities": [Replay("optech-topics"), Replay("replab"), Replay("wikinews")],
    "topics": [Replay("reuters-subjects"), Replay("reuters-subjects", withheld=True)],
    "comments": [Replay("blog-comments")],
}


def run_of(data: Path, replay: Replay, method: str, on_cost=lambda cost: None) -> Path:
    """The run's file. `on_cost` is told what it cost, if it had to be made."""

    def write(out: Path) -> None:
        dataset = Dataset(data / replay.dataset)
        with TemporaryDirectory() as folder:
            for path in dataset.files():
                if not (replay.withheld and path == dataset.table("judgments")):
                    Path(folder, path.name).symlink_to(path.resolve())
            on_cost(cost_of("replay", folder, "--method", method, "--out", out))

    return once(f"{replay.dataset}-{replay.withheld}-{method}.jsonl", write)


def report(replay: Replay, limit: str, cost) -> None:
    row(replay.label, f"{cost.seconds:.0f} s", f"{cost.megabytes:.0f} MB")
    goals.record(f"{limit} seconds", cost.seconds)
    goals.record(f"{limit} memory", cost.megabytes)


def main(data: Path) -> None:
    head("Replay", "Time", "Peak memory")
    for limit, replays in BY_LIMIT.items():
        for replay in replays:
            run_of(data, replay, "default", partial(report, replay, limit))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
