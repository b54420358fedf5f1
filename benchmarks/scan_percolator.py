"""`scan` against OpenSearch: python benchmarks/scan_percolator.py DATA_FOLDER [--opensearch PATH]

Both sides get the 10,000 names and the long stream; the percolator only its first part. `scan`
is timed as a whole process, and the percolator only while it is warm and answering.
"""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path

import msgspec
import percolator
from long_stream import DOCUMENTS, TARGETS, long_stream, write_stream
from scan_timing import timed_scan

from citeworthy import Document, Target, read_records
from citeworthy.matching.matcher import Matcher
from citeworthy.matching.names import given_names

GOAL = 6


def report(data: Path, measured: percolator.Measured | None) -> None:
    """Print the rates, and the pairs that only one side finds."""
    print("| Work | Documents a second | Times the percolator | Goal | Ratio |")
    print("|---|---|---|---|---|")
    if measured is None:
        print(f"| percolator | {percolator.SKIPPED} | | | |")
    for size, rate in measured.rates.items() if measured else ():
        print(f"| percolator {measured.version}, batches of {size:,} | {rate:,.0f} | | | |")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "pairs.jsonl")
        for name in ("stream.jsonl", "stream.jsonl.zst"):
            stream = write_stream(data, Path(folder, name))
            rate = DOCUMENTS / timed_scan(data / TARGETS, out, stream).seconds
            times = measured and rate / measured.best
            against = f"{times:.1f} | {GOAL} | {times / GOAL:.2f}" if times else "| |"
            print(f"| `scan {name}`, {DOCUMENTS:,} documents | {rate:,.0f} | {against} |")
        pairs = msgspec.json.Decoder().decode_lines(out.read_bytes())
    if measured:
        _compare(data, {(pair["target"], pair["document"]) for pair in pairs}, measured.pairs)


def _compare(data: Path, ours: set[tuple[str, str]], theirs: set[tuple[str, str]]) -> None:
    """Over one round of the stream, so that no document counts twice."""
    targets = {target.id: target for target in read_records(data / TARGETS, Target)}
    stream = long_stream(data, percolator.SHARE)
    documents = {each.id: each for each in stream if each.id.startswith("0-")}
    ours, theirs = ({pair for pair in each if pair[1] in documents} for each in (ours, theirs))
    print(f"\n| Found by | Pairs in {len(documents):,} documents | Cause | Name | Text |")
    print(f"|---|---|---|---|---|\n| both | {len(ours & theirs):,} | | | |")
    for side, pairs, explain in (
        ("`scan` only", ours - theirs, _why_only_ours),
        ("percolator only", theirs - ours, _why_only_theirs),
    ):
        counts, examples = Counter(), {}
        for target, document in sorted(pairs):
            cause, written = explain(targets[target], documents[document])
            counts[cause] += 1
            examples.setdefault(cause, f"{targets[target].name} | `{repr(written)[1:-1]}`")
        for cause, count in counts.most_common():
            print(f"| {side} | {count:,} | {cause} | {examples[cause]} |")


def _why_only_ours(target: Target, document: Document) -> tuple[str, str]:
    text = f"{document.title}\n\n{document.text}"
    start, end, _ = Matcher(given_names(target)).find([text])[0][0]
    written = text[start:end]
    if _words(written) != _words(target.name):
        return "the words are split or joined differently", written
    if re.match(r"'s\b", text[end:], re.IGNORECASE):
        return "OpenSearch keeps a possessive in the word", text[start : end + 2]
    around = text[max(start - 2, 0) : end + 2]
    if re.search(r"\w[.':_]\w", around):
        return "OpenSearch takes letters around a mark for one word", around
    return "other", around


def _why_only_theirs(target: Target, document: Document) -> tuple[str, str]:
    phrase = re.compile(r"\b" + r"\W+".join(_words(target.name)) + r"\b", re.IGNORECASE)
    found = phrase.search(document.title) or phrase.search(document.text)
    written = found[0] if found else ""
    for marks, cause in (
        (r"[.?!]\W*\s|\n\s*\n", "the phrase runs over a full stop or paragraph"),
        (",", "the phrase runs over a comma"),
        (r"[^\w\s.-]", "the phrase runs over a bracket, slash or other mark"),
    ):
        if re.search(marks, written):
            return cause, written
    return "other", written


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--opensearch", metavar="PATH", help="Default: $OPENSEARCH, or on PATH.")
    given = parser.parse_args()
    report(given.data, percolator.measure(given.data, given.opensearch))
