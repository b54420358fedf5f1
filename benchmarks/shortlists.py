"""Shortlists' quality and speed: python benchmarks/shortlists.py DATA_FOLDER

The speed is that of a first call on a newly opened workspace, beside the inbox's. It is measured on
the stream as it is, and with all its documents moved into one week.
"""

import sys
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import goals
import msgspec
from msgspec.structs import replace
from tables import head, row

from citeworthy import Dataset, Document, Target, Workspace, evaluate, replay_shortlists

DOCUMENTS = 10_000
MEASURES = ("recall@5", "recall@10", "right_post@10")


def quality(folder: Path, scratch: Path) -> None:
    head("`optech-threads`, shortlists", *MEASURES)
    bare = scratch / "bare"
    bare.mkdir()
    for path in Dataset(folder).files():
        if not path.name.startswith("targets"):
            (bare / path.name).symlink_to(path.resolve())
    for label, dataset in (("threads watched", folder), ("no targets", bare)):
        run = scratch / "run.jsonl"
        run.write_bytes(msgspec.json.Encoder().encode_lines(list(replay_shortlists(dataset))))
        measured = evaluate(folder, run)
        row(label, *(f"{measured[name]:.3f}" for name in MEASURES))
        for name in MEASURES if dataset == folder else ():
            goals.record(f"optech-threads {name}", measured[name])


def seconds(path: Path, call: Callable[[Workspace], object]) -> float:
    times = []
    for _ in range(6):
        with Workspace(path) as workspace:
            started = time.process_time()
            call(workspace)
            times.append(time.process_time() - started)
    return min(times)


def speed(folder: Path, scratch: Path) -> None:
    head(f"{DOCUMENTS:,} documents", "Inbox", "Shortlist", "Ratio")
    dataset = Dataset(folder)
    documents = list(dataset.records(Document))[:DOCUMENTS]
    start, step = documents[0].time, timedelta(days=7) / DOCUMENTS
    crowded = [replace(each, time=start + n * step) for n, each in enumerate(documents)]
    targets = [replace(each, time=None) for each in dataset.records(Target)]
    for label, stream in (("over six years", documents), ("in one week", crowded)):
        path = scratch / f"{label}.db"
        with Workspace(path) as workspace:
            workspace.add([*targets, *stream])
        inbox = seconds(path, lambda workspace: workspace.inbox(limit=10))
        shortlist = seconds(path, lambda workspace: workspace.editions.shortlist(limit=10))
        row(
            label,
            f"{inbox * 1000:.0f} ms",
            f"{shortlist * 1000:.0f} ms",
            f"{shortlist / inbox:.2f}",
        )
        goals.record(f"shortlist {label}", shortlist / inbox)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        for measure in (quality, speed):
            measure(Path(sys.argv[1], "optech-threads"), Path(name))
