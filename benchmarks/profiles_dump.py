"""Speed and memory of reading a dump, and the KBA scorer's known answer.

Run as: python benchmarks/profiles_dump.py DATA_FOLDER. The files lie in `formats` beside it.
"""

import bz2
import lzma
import re
import sys
import tempfile
from pathlib import Path
from time import process_time

import goals
from costs import own_peak
from tables import head, row

from citeworthy import Workspace
from citeworthy.experiments.kba import score_kba
from citeworthy.formats.readers.streamcorpus import read_chunk

SAMPLE = "wikipedia/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
KNOWN_F = {"vital": 0.449185, "useful": 0.959057}


def write_repeated(sample, times, path):
    """A longer dump: the sample's pages again and again, under new titles."""
    start, end = sample.index(b"<page>"), sample.rindex(b"</mediawiki>")
    with path.open("wb") as file:
        file.write(sample[:end])
        for copy in range(1, times):
            file.write(sample[start:end].replace(b"</title>", b" %d</title>" % copy))
        file.write(sample[end:])


def measure_dumps(formats, folder):
    started = process_time()
    sample = bz2.decompress((formats / SAMPLE).read_bytes())
    row("bzip2 alone, one pass", f"{len(sample) / 1e6 / (process_time() - started):.0f} MB/s")
    titles = re.findall(r"<title>([^<&]*)", sample.decode())
    peaks = []
    with Workspace(folder / "workspace.db") as workspace:
        for times in (2, 20):
            write_repeated(sample, times, dump := folder / "dump.xml")
            started, size = process_time(), dump.stat().st_size / 1e6
            workspace.profiles.look_up("Aristotle", dumps=[dump])
            speed = size / (process_time() - started)
            peaks.append(own_peak())
            row(f"One profile, {size:.0f} MB of XML", f"{speed:.0f} MB/s, peak {peaks[-1]:.0f} MB")
        goals.record("dump", peaks[1] / peaks[0])
        write_repeated(sample, 1, dump)
        started = process_time()
        ids = workspace.profiles.watch_all(titles, dumps=[dump], on_failure=lambda *_: None)
        row(f"{len(ids)} profiles in one go, 6 MB", f"{process_time() - started:.1f} s")


def measure_kba(formats):
    files = {path.name[-6:]: path for path in (formats / "kba/2014").iterdir()}
    for positive, known in KNOWN_F.items():
        found = score_kba(
            files["ccr.gz"], files["tsv.gz"], topics=files["s.json"], positive=positive
        )
        row(f"KBA 2014 baseline, macro F, {positive}", f"{found.macro_f:.6f}; officially {known}")
        goals.record("kba", abs(found.macro_f - known))
    started, size = process_time(), 0
    for path in (formats / "kba/chunks").iterdir():
        with lzma.open(path) as chunk:
            list(read_chunk(chunk))
            size += chunk.tell()
    row("StreamCorpus chunks, xz included", f"{size / 1e6 / (process_time() - started):.0f} MB/s")


if __name__ == "__main__":
    head("Figure", "Measured")
    formats = Path(sys.argv[1]).resolve().parent / "formats"
    with tempfile.TemporaryDirectory() as scratch:
        measure_dumps(formats, Path(scratch))
    measure_kba(formats)
