"""What a few wrong-entity marks leave in the inbox: python benchmarks/namesakes.py DATA_FOLDER

`replab` is replayed with each entity's first ten `garbage` judgments and no other. Its entities go
in turn to the tuning half and the held-out half.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import goals
import msgspec
from tables import head, row

from citeworthy import Assessment, Dataset, Document, Judgment, Target, replay

MARKS, FEWEST_MARKS = 10, 5


def first_marks(dataset: Dataset) -> list[Judgment]:
    """Each entity's first ten `garbage` judgments, in order of time."""
    counts: dict[str, int] = defaultdict(int)
    marks = []
    for judgment in dataset.records(Judgment):
        if judgment.grade == "garbage" and counts[judgment.target] < MARKS:
            counts[judgment.target] += 1
            marks.append(judgment)
    return marks


def after_marks(dataset: Dataset) -> list[Judgment]:
    """For the entities with five marks or more, the truth on the documents after the last."""
    marks = defaultdict(list)
    for mark in first_marks(dataset):
        marks[mark.target].append(mark.time)
    last = {target: times[-1] for target, times in marks.items() if len(times) >= FEWEST_MARKS}
    dated = {document.id: document.time for document in dataset.records(Document)}
    truth = dataset.records(Judgment)
    return [j for j in truth if j.target in last and dated[j.document] > last[j.target]]


def shares_shown(truth: list[Judgment], run: Iterable[Assessment]) -> tuple[float, float]:
    """The share shown of the documents on their target, and of those on a namesake."""
    shown = {(each.target, each.document) for each in run if each.grade != "garbage"}

    def share(is_namesake: bool) -> float:
        some = [j for j in truth if (j.grade == "garbage") == is_namesake]
        return sum((j.target, j.document) in shown for j in some) / len(some)

    return share(False), share(True)


def replay_with_marks(dataset: Dataset) -> list[Assessment]:
    with TemporaryDirectory() as folder:
        for path in dataset.files():
            if path != dataset.table("judgments"):
                Path(folder, path.name).symlink_to(path.resolve())
        marks = msgspec.json.Encoder().encode_lines(first_marks(dataset))
        Path(folder, "judgments.jsonl").write_bytes(marks)
        return list(replay(folder))


def main(data: Path) -> None:
    dataset = Dataset(data / "replab")
    truth, run = after_marks(dataset), replay_with_marks(dataset)
    targets = [each.id for each in dataset.records(Target)]
    halves = {"tuning half": targets[::2], "held-out half": targets[1::2], "all": targets}
    head("Entities", "Later true tweets shown", "Later namesakes shown")
    for half, chosen in halves.items():
        shares = shares_shown([each for each in truth if each.target in chosen], run)
        row(half, *(f"{share:.3f}" for share in shares))
    for key, share in zip(("true shown", "namesakes shown"), shares_shown(truth, run), strict=True):
        goals.record(key, share)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
