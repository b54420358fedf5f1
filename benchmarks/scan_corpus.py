"""What 6.5 TB would take: python benchmarks/scan_corpus.py DATA_FOLDER

The last columns are an estimate: the measured CPU time for each byte, multiplied up. The start of
the process is taken off. Each StreamCorpus chunk beside the data is scanned several times over.
The cluster row needs the `cluster` extra, and is by the clock.
"""

import os
import sys
import tempfile
from pathlib import Path

import tables
from costs import cost_of, quickest
from long_stream import TARGETS, write_stream

CHUNKS = Path("../formats/kba/chunks")
CORPUS = 6.5e12
CORES = (2, 16, 256)
FILES, DOCUMENTS_EACH, TIMES_EACH_CHUNK = 10, 15_000, 8
WORKERS = os.cpu_count() or 1


def row(label: str, files: list[Path], core_seconds: float) -> None:
    size = sum(file.stat().st_size for file in files)
    hours = CORPUS / size * core_seconds / 3_600
    spread = (f"{hours / cores:,.1f}" for cores in CORES)
    tables.row(label, f"{size / 1e6:,.0f}", f"{size / 1e6 / core_seconds:.1f}", *spread)


def main(data: Path) -> None:
    from distributed import LocalCluster

    hours = (f"6.5 TB on {cores} cores, estimated hours" for cores in CORES)
    tables.head("Input", "MB scanned", "MB a second a core", *hours)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scan = ("scan", "--targets", data / TARGETS, "--out", folder / "pairs.jsonl")
        one = write_stream(data, folder / "one.jsonl", 1)
        plain = [write_stream(data, folder / "part.jsonl", DOCUMENTS_EACH)] * FILES
        packed = [write_stream(data, folder / "part.jsonl.zst", DOCUMENTS_EACH)] * FILES
        start = quickest(*scan, one).cpu_seconds
        for label, files in (
            ("JSON Lines", plain),
            ("JSON Lines, zstd", packed),
            ("StreamCorpus chunks, xz", sorted((data / CHUNKS).iterdir()) * TIMES_EACH_CHUNK),
        ):
            row(label, files, cost_of(*scan, *files).cpu_seconds - start)

        quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        with LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=quiet,
        ) as cluster:
            on_cluster = (*scan, "--scheduler", cluster.scheduler_address)
            start = quickest(*on_cluster, *[one] * 2 * WORKERS, runs=2).seconds
            seconds = cost_of(*on_cluster, *packed).seconds - start
            row("JSON Lines, zstd, on a Dask cluster", packed, seconds * WORKERS)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
