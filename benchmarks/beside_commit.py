"""`import` and `scan` beside an earlier commit: python benchmarks/beside_commit.py DATA_FOLDER

Both versions run as whole processes, in turn, on the long stream with 10,000 targets. The commit
is taken from git into a temporary folder, and uses the libraries that are installed here.
"""

import argparse
import compileall
import subprocess
from pathlib import Path
from shutil import unpack_archive
from tempfile import TemporaryDirectory

import goals
from costs import Cost, cost_of
from long_stream import TARGETS, write_stream
from tables import head, row

ROOT = Path(__file__).resolve().parents[1]
RELEASE_0_3 = "d42bdaa"
# `scan` is so much quicker that a short stream would measure only its start.
_SCAN_FACTOR, _SCAN_RUNS = 10, 3


def checked_out(commit: str, folder: Path) -> Path:
    """The folder that holds a commit's package."""
    archive = folder / "source.zip"
    subprocess.run(["git", "archive", "-o", archive, commit, "src"], cwd=ROOT, check=True)
    unpack_archive(archive, folder)
    return folder / "src"


def show(work: str, version: str, documents: int, cost: Cost, written: Path) -> None:
    row(
        f"`{work}`, {documents:,} documents",
        version,
        f"{cost.seconds:.1f} s",
        f"{cost.cpu_seconds:.1f} s",
        f"{cost.total_megabytes:,.0f} MB",
        f"{written.stat().st_size / 1e6:,.1f} MB",
    )


def compare_imports(data: Path, sources: dict[str, Path], documents: int, scratch: Path) -> None:
    stream = write_stream(data, scratch / "stream.jsonl", documents)
    costs, sizes = [], []
    for number, (version, source) in enumerate(sources.items()):
        workspace = scratch / f"{number}.db"
        costs.append(cost_of("import", data / TARGETS, stream, "--db", workspace, source=source))
        sizes.append(workspace.stat().st_size)
        show("import", version, documents, costs[-1], workspace)
    goals.record("import speed", costs[0].seconds / costs[1].seconds)
    goals.record("import file", sizes[1] / sizes[0])
    goals.record("import memory", costs[1].total_megabytes / costs[0].total_megabytes)


def compare_scans(data: Path, sources: dict[str, Path], documents: int, scratch: Path) -> None:
    stream = write_stream(data, scratch / "stream.jsonl", documents)
    costs: dict[str, list[Cost]] = {version: [] for version in sources}
    runs = {}
    for turn in range(_SCAN_RUNS):
        for number, (version, source) in enumerate(sources.items()):
            runs[version] = scratch / f"run-{turn}-{number}.jsonl"
            arguments = ("scan", "--targets", data / TARGETS, "--out", runs[version], stream)
            costs[version].append(cost_of(*arguments, source=source))
    for version in sources:
        show("scan", version, documents, min(costs[version]), runs[version])
    before, after = (min(each).seconds for each in costs.values())
    goals.record("scan speed", before / after)


def main(data: Path, commit: str, documents: int) -> None:
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        sources = {commit: checked_out(commit, scratch), "this tree": ROOT / "src"}
        for source in sources.values():
            compileall.compile_dir(source, quiet=1)
        head("Work", "Version", "Time", "CPU time", "Peak memory, all processes", "File")
        compare_imports(data, sources, documents, scratch)
        compare_scans(data, sources, _SCAN_FACTOR * documents, scratch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--commit", default=RELEASE_0_3)
    parser.add_argument("--documents", type=int, default=31_000, help="how many to import")
    given = parser.parse_args()
    main(given.data, given.commit, given.documents)
