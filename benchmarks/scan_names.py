"""Ten times the names: python benchmarks/scan_names.py DATA_FOLDER

The 90,000 further names are the first word of one of the 10,000 with the rest of another. They
begin like real names, which is the hard case for the search, but few of them are in the text.
The time of a scan of one document is taken off, to leave the build aside.
"""

import random
import sys
import tempfile
from pathlib import Path

import goals
import msgspec
import tables
from costs import quickest
from long_stream import DOCUMENTS, TARGETS, write_stream

from citeworthy import Target, read_records


def more_targets(data: Path, count: int) -> list[Target]:
    """The 10,000 targets, and made-up ones up to `count`."""
    targets = list(read_records(data / TARGETS, Target))
    parts = [target.name.partition(" ") for target in targets]
    names, chance = {target.name for target in targets}, random.Random(0)
    while len(targets) < count:
        name = f"{chance.choice(parts)[0]} {chance.choice(parts)[2]}".strip()
        if name not in names:
            names.add(name)
            targets.append(Target(f"m{len(targets)}", "entity", name))
    return targets


def main(data: Path) -> None:
    tables.head("Names", "Pairs", "Build, s", "Scan, build aside, s")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stream = write_stream(data, folder / "stream.jsonl", DOCUMENTS)
        one = write_stream(data, folder / "one.jsonl", 1)
        targets, out, seconds = folder / "targets.jsonl", folder / "pairs.jsonl", []
        scan = ("scan", "--targets", targets, "--out", out)
        for count in (10_000, 100_000):
            targets.write_bytes(msgspec.json.Encoder().encode_lines(more_targets(data, count)))
            build = quickest(*scan, one).seconds
            seconds.append(quickest(*scan, stream).seconds - build)
            pairs = out.read_bytes().count(b"\n")
            tables.row(f"{count:,}", f"{pairs:,}", f"{build:.1f}", f"{seconds[-1]:.1f}")
    goals.record("names", seconds[1] / seconds[0])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
