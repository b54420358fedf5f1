"""Peak memory of `citeworthy convert` on large files, which are written and then deleted.

Usage: python benchmarks/files_memory.py DATA_FOLDER [--megabytes 1000] [--formats warc csv]
"""

import argparse
import csv
import html
import io
import json
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from citeworthy import Dataset, Document

GOAL_MB = 300
# Scripts make up most of a news page's bytes.
SCRIPT = "<script>" + "window.queue.push({slot: 'top', sizes: [728, 90]});" * 4_000 + "</script>"


def jsonl(number, document):
    fields = {"id": str(number), "time": document.time.isoformat(), "text": document.text}
    return json.dumps(fields | {"title": document.title}).encode() + b"\n"


def table(number, document):
    row = io.StringIO()
    csv.writer(row).writerow([number, document.time.isoformat(), document.text])
    return b"id,time,text\n" * (number == 0) + row.getvalue().encode()


def jetstream(number, document):
    record = {"createdAt": document.time.isoformat(), "text": document.text[:300], "langs": ["en"]}
    commit = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": str(number)}
    commit |= {"rev": "3" * 13, "cid": "b" * 59, "record": record}
    frame = {"did": f"did:plc:{number:024}", "time_us": 1_750_000_000_000_000 + number}
    return json.dumps(frame | {"kind": "commit", "commit": commit}).encode() + b"\n"


def warc(number, document):
    title = html.escape(document.title)
    paragraphs = "".join(f"<p>{html.escape(line)}</p>" for line in document.text.splitlines())
    block = (
        "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"
        f'<html><head><title>{title}</title><meta property="article:published_time" '
        f'content="{document.time.isoformat()}">{SCRIPT}</head><body><article><h1>{title}</h1>'
        f"<p>Page {number}.</p>{paragraphs}</article></body></html>"
    ).encode()
    headers = (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: https://example.org/{number}\r\n"
        f"WARC-Date: 2025-01-01T00:00:00Z\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return headers.encode() + block + b"\r\n\r\n"


FORMATS = {"jsonl": jsonl, "csv": table, "jetstream": jetstream, "warc": warc}


def write(path, record_of, documents, size):
    with path.open("wb") as file:
        for number, document in enumerate(cycle(documents)):
            if file.tell() >= size:
                break
            file.write(record_of(number, document))
    return number


def convert(path):
    """The number of documents printed, the peak memory in MB, and the CPU time in seconds."""
    command = [sys.executable, "-m", "citeworthy", "convert", str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        count = sum(piece.count(b"\n") for piece in iter(lambda: process.stdout.read(2**20), b""))
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"converting {path.name} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return count, peak / 1e6, usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--megabytes", type=int, default=1_000)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    options = parser.parse_args()
    documents = list(islice(Dataset(options.data / "news-events").records(Document), 1_000))
    print("| Format | Size | Documents written | Printed | CPU time | Peak memory | Goal | Ratio |")
    print("|---|---|---|---|---|---|---|---|")
    for name in options.formats:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            written = write(path, FORMATS[name], documents, options.megabytes * 10**6)
            printed, peak, seconds = convert(path)
        print(
            f"| {name} | {options.megabytes:,} MB | {written:,} | {printed:,} | {seconds:.0f} s "
            f"| {peak:.0f} MB | under {GOAL_MB} MB | {peak / GOAL_MB:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
