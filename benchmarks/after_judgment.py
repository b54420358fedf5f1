"""What a judgment costs the engine: python benchmarks/after_judgment.py DATA_FOLDER

An engine with 10,000 targets reads one document at a time, as it does for a live source. Before
every other one, a second connection judges an entry. An earlier commit does the same in turn.
Then this tree undoes a judgment before the engine has learned it, and afterwards.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import goals
from beside_commit import RELEASE_0_3, ROOT, checked_out
from long_stream import TARGETS, long_stream
from tables import head, row

from citeworthy import Workspace

DOCUMENTS, ROUNDS = 300, 15


def cpu_time(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - start)


def measure(data: Path, path: Path) -> tuple[float, float]:
    """Median milliseconds for a document as usual, and for the next after a judgment."""
    package = "citeworthy.pipeline" if find_spec("citeworthy.pipeline") else "citeworthy"
    documents = list(enumerate(long_stream(data, DOCUMENTS + 2 * ROUNDS)))
    usual, after = [], []
    with Workspace(path) as reader, Workspace(path) as editor:
        reader.import_files(data / TARGETS)
        intake = import_module(f"{package}.intake").Intake(reader._store)
        intake.add_documents(documents[:DOCUMENTS], print)
        rest = iter(documents[DOCUMENTS:])
        for number, entry in enumerate(editor.inbox(limit=ROUNDS, wait=False)):
            usual.append(cpu_time(intake.add_documents, [next(rest)], print))
            editor.judge(entry.target.id, entry.document.id, ("vital", "neutral")[number % 2])
            after.append(cpu_time(intake.add_documents, [next(rest)], print))
    return median(usual), median(after)


def report_undo(path: Path) -> None:
    with Workspace(path) as workspace:
        [entry] = workspace.inbox(limit=1)
        workspace.judge(entry.target.id, entry.document.id, "garbage")
        workspace.inbox()
        head("Undo", "CPU time")
        row("Before the next document", f"{cpu_time(workspace.undo):,.1f} ms")
        documents = workspace.status().documents
        row(f"Later, among {documents:,} documents", f"{cpu_time(workspace.undo):,.0f} ms")


def main(data: Path, commit: str) -> None:
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        sources = {commit: checked_out(commit, scratch), "this tree": ROOT / "src"}
        head("CPU time for one document", "As usual", "After another connection's judgment")
        for number, (version, source) in enumerate(sources.items()):
            path = scratch / f"{number}.db"
            printed = subprocess.check_output(
                [sys.executable, __file__, data, "--measure", path],
                env=os.environ | {"PYTHONPATH": str(source)},
            )
            usual, after = map(float, printed.split())
            row(version, f"{usual:,.1f} ms", f"{after:,.1f} ms")
        goals.record("after judgment", after / usual)
        report_undo(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--commit", default=RELEASE_0_3)
    parser.add_argument("--measure", type=Path, help="only time the importable package, here")
    given = parser.parse_args()
    if given.measure:
        print(*measure(given.data, given.measure))
    else:
        main(given.data, given.commit)
