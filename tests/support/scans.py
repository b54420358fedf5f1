"""Made-up files to scan, and what a plain scan of them gives."""

import gzip
import random

from citeworthy import Document, Target, read_records, scan
from citeworthy.pipeline.scan.scan import Scan
from tests.support.streams import FILLER, at, write_lines

TARGETS = [
    Target("ada", "entity", "Ada Quill", aliases=("AQX",)),
    Target("bo", "entity", "Bo Müller"),
    Target('"odd"', "story", "harbo selko"),
]


def make_documents(seed, count):
    chance = random.Random(seed)
    words = [*FILLER, "Ada Quill", "AQX", "BO MULLER", "é"]
    return [
        Document(f"{seed}-{n}", at(chance.randrange(50)), " ".join(chance.choices(words, k=6)))
        for n in range(count)
    ]


def make_folder(folder, files, count=40):
    """Plain and compressed files in turn."""
    folder.mkdir()
    for number in range(files):
        path = write_lines(folder / f"part{number}.jsonl", make_documents(number, count))
        if number % 2:
            path.write_bytes(gzip.compress(path.read_bytes()))
    return folder


def plainly(*paths, targets=TARGETS, **options):
    """The pairs, matching documents and problems, by way of the ordinary reader."""
    problems = []
    documents = [
        document
        for path in paths
        for document in read_records(path, Document, on_problem=problems.append, **options)
    ]
    pairs = list(scan(targets, documents))
    matching = {document for _, document in pairs}
    kept = sorted((each for each in documents if each.id in matching), key=lambda each: each.time)
    return pairs, kept, problems


def scanned(*inputs, targets=TARGETS, **options):
    """The same from a scan."""
    problems = []
    with Scan(targets, inputs, keep_documents=True, on_problem=problems.append, **options) as each:
        return list(each.pairs()), list(each.documents()), problems
