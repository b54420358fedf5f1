"""What `import` costs: python benchmarks/import_speed.py DATA_FOLDER [DOCUMENTS]

It matches, describes, grades and stores `reuters` repeated, with default settings. DOCUMENTS
shortens the run with 10,000 targets, which is the slow one. The growth is measured with 93 targets.
"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import percolator
from costs import Cost, cost_of
from desk_scale import build
from long_stream import DOCUMENTS, TARGETS, write_stream

SHARE_OF_PERCOLATOR = 0.2


def report(data: Path, measured: percolator.Measured | None, documents: int = DOCUMENTS) -> None:
    """Print the rows on the rate, and on how time and memory grow."""
    rate = documents / _import(data, data / TARGETS, documents).seconds
    few = data / "reuters/targets.jsonl"
    short, long = (_import(data, few, size) for size in (DOCUMENTS // 10, DOCUMENTS))
    ratio = f"{rate / measured.best:.3f}" if measured else percolator.SKIPPED
    print("| Work | Measured | Ratio | Goal |\n|---|---|---|---|")
    print(
        f"| `import` of {documents:,}, 10,000 targets | {rate:,.0f} a second | {ratio} "
        f"| {SHARE_OF_PERCOLATOR} of the percolator |\n"
        f"| Ten times the stream: time | {short.seconds:.0f} s, {long.seconds:.0f} s "
        f"| {long.seconds / short.seconds:.1f} | 12 at most |\n"
        f"| Ten times the stream: peak memory | {short.megabytes:.0f} MB, {long.megabytes:.0f} MB "
        f"| {long.megabytes / short.megabytes:.2f} | 1.5 at most |",
        flush=True,
    )
    report_restart(data)


def _import(data: Path, targets: Path, documents: int) -> Cost:
    with TemporaryDirectory() as scratch:
        stream = write_stream(data, Path(scratch, "stream.jsonl"), documents)
        return cost_of("import", targets, stream, "--db", Path(scratch, "a.db"))


def report_restart(data: Path) -> None:
    """Time a new process that imports one more document. SQL fills the store, as for the desk."""
    with TemporaryDirectory() as scratch:
        seed, one = Path(scratch, "seed.db"), Path(scratch, "one.jsonl")
        stream = write_stream(data, Path(scratch, "stream.jsonl"), 2_500)
        cost_of("import", data / "reuters/targets.jsonl", stream, "--db", seed)
        times = []
        for size in (100_000, 1_000_000):
            build(path := Path(scratch, f"{size}.db"), seed, size, size // 10)
            runs = []
            for number in range(5):
                one.write_text(
                    f'{{"id": "new {number}", "time": "1987-03-09", "text": "OPEC met"}}'
                )
                runs.append(cost_of("import", one, "--db", path).seconds)
            times.append(median(runs))
        small, large = times
        print(
            f"| Restart with 100,000 and a million documents | {small:.1f} s, {large:.1f} s "
            f"| {large / small:.2f} | 2 at most |"
        )
        for command in (["--help"], ["status", "--db", path]):
            seconds = median(cost_of(*command).seconds for _ in range(5))
            print(f"| `{command[0]}`, with that million | {seconds:.2f} s | | |")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    report(folder, percolator.measure(folder), *map(int, sys.argv[2:]))
