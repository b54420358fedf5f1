"""Peak memory of `convert` on large files: python benchmarks/files_memory.py DATA_FOLDER"""

import csv
import html
import io
import json
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import goals
from costs import cost_of
from tables import head, row

from citeworthy import Dataset, Document

# Scripts make up most of a news page's bytes.
SCRIPT = "<script>" + "window.queue.push({slot: 'top', sizes: [728, 90]});" * 4_000 + "</script>"


def jsonl(number, document):
    fields = {"id": str(number), "time": document.time.isoformat(), "text": document.text}
    return json.dumps(fields | {"title": document.title}).encode() + b"\n"


def table(number, document):
    line = io.StringIO()
    csv.writer(line).writerow([number, document.time.isoformat(), document.text])
    return b"id,time,text\n" * (number == 0) + line.getvalue().encode()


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


# Each format's writer, and the megabytes of its file.
FORMATS = {
    "jsonl": (jsonl, 1_000),
    "warc": (warc, 1_000),
    "csv": (table, 250),
    "jetstream": (jetstream, 250),
}


def write(path, record_of, documents, size):
    with path.open("wb") as file:
        for number, document in enumerate(cycle(documents)):
            if file.tell() >= size:
                break
            file.write(record_of(number, document))
    return number


def main(data):
    documents = list(islice(Dataset(data / "news-events").records(Document), 1_000))
    head("Format", "Size", "Documents written", "Printed", "CPU time", "Peak memory")
    for name, (record_of, megabytes) in FORMATS.items():
        with tempfile.TemporaryDirectory() as folder, Path(folder, "out").open("w+b") as out:
            written = write(path := Path(folder, name), record_of, documents, megabytes * 10**6)
            cost = cost_of("convert", path, out=out)
            out.seek(0)
            printed = sum(1 for _ in out)
        spent = (f"{cost.cpu_seconds:.0f} s", f"{cost.megabytes:.0f} MB")
        row(name, f"{megabytes:,} MB", f"{written:,}", f"{printed:,}", *spent)
        goals.record(name, cost.megabytes)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
