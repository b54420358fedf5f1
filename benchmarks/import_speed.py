"""What `import` costs: python benchmarks/import_speed.py DATA_FOLDER [DOCUMENTS]

It matches, describes, grades and stores the long stream, with default settings. Reasons are worked
out when shown, so the first `inbox` after it is timed too.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import goals
import percolator
from costs import Cost, cost_of
from long_stream import DOCUMENTS, TARGETS, write_stream
from tables import head, row


def imported(data: Path, targets: Path, documents: int, workspace: Path) -> Cost:
    stream = write_stream(data, workspace.with_suffix(".jsonl"), documents)
    cost = cost_of("import", data / targets, stream, "--db", workspace)
    row(
        f"{len((data / targets).read_bytes().splitlines()):,}",
        f"{documents:,}",
        f"{documents / cost.seconds:,.0f}",
        f"{cost.seconds:,.0f} s",
        f"{cost.cpu_seconds:,.0f} s",
        f"{cost.megabytes:,.0f} MB",
        f"{workspace.stat().st_size / 1e6:,.0f} MB",
    )
    return cost


def main(data: Path, documents: int = DOCUMENTS) -> None:
    head("Targets", "Documents", "A second", "Time", "CPU time", "Peak memory", "Workspace")
    with TemporaryDirectory() as scratch:
        whole = imported(data, TARGETS, documents, workspace := Path(scratch, "whole.db"))
        tenth = imported(data, TARGETS, documents // 10, Path(scratch, "tenth.db"))
        imported(data, Path("reuters/targets.jsonl"), documents // 10, Path(scratch, "few.db"))
        goals.record("stream time", whole.seconds / tenth.seconds)
        goals.record("stream memory", whole.megabytes / tenth.megabytes)
        theirs = percolator.measure(data)
        goals.record("import", theirs and documents / whole.seconds / theirs.best)
        inbox = cost_of("inbox", "--db", workspace)
    print(f"\nThe first `inbox` on the largest took {inbox.seconds:.1f} s, reasons included.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
