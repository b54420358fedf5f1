"""`scan` against OpenSearch: python benchmarks/scan_percolator.py DATA_FOLDER

Both sides get the 10,000 names and the long stream. `scan` is timed as a whole process, and the
percolator only while it is warm and answering.
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import goals
import msgspec
import percolator
import tables
from costs import quickest
from long_stream import DOCUMENTS, TARGETS, long_stream, write_stream

from citeworthy import Document, Target, read_records
from citeworthy.candidates.entities.names import given_names
from citeworthy.index.names.matcher import Matcher

FILES = {"plain": "stream.jsonl", "zstd": "stream.jsonl.zst"}
CAUSES = {
    "split": ("The words are split or joined differently.", 'Quill Air Lines in "Quill Airlines"'),
    "possessive": ("OpenSearch keeps a possessive in the word.", 'Quill Corp in "Quill Corp\'s"'),
    "joined": ("OpenSearch takes letters around a mark for one word.", 'Quill in "Quill\'e"'),
    "comma": ("The phrase runs over a comma.", 'Quill Tolland in "Quill, Tolland and"'),
    "mark": ("It runs over a bracket, slash or other mark.", 'Japan Ltd in "Quill (Japan) Ltd"'),
    "stop": ("It runs over a full stop or paragraph.", 'Budget Day in "the budget. Day by day"'),
    "other": ("None of these.", ""),
}


def main(data: Path) -> None:
    measured = percolator.measure(data)
    tables.head("Work", "Documents a second", "Times the percolator's best")
    if measured is None:
        tables.row("percolator", percolator.SKIPPED, "")
    for size, rate in measured.rates.items() if measured else ():
        tables.row(f"percolator {measured.version}, batches of {size:,}", f"{rate:,.0f}", "")
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "pairs.jsonl")
        for kind, name in FILES.items():
            stream = write_stream(data, Path(folder, name))
            cost = quickest("scan", "--targets", data / TARGETS, "--out", out, stream)
            rate = DOCUMENTS / cost.seconds
            times[kind] = measured and rate / measured.best
            against = f"{times[kind]:.1f}" if measured else ""
            tables.row(f"`scan`, {kind} file", f"{rate:,.0f}", against)
        pairs = msgspec.json.Decoder().decode_lines(out.read_bytes())
    goals.record("scan", times["plain"])
    if measured:
        _compare(data, {(pair["target"], pair["document"]) for pair in pairs}, measured.pairs)


def _compare(data: Path, ours: set[tuple[str, str]], theirs: set[tuple[str, str]]) -> None:
    """Over one round of the stream, so that no document counts twice."""
    targets = {target.id: target for target in read_records(data / TARGETS, Target)}
    stream = long_stream(data, percolator.SHARE)
    documents = {each.id: each for each in stream if each.id.startswith("0-")}
    ours, theirs = ({pair for pair in each if pair[1] in documents} for each in (ours, theirs))
    tables.head("Found by", f"Pairs in {len(documents):,} documents", "Cause", "Made-up example")
    tables.row("both", f"{len(ours & theirs):,}", "", "")
    for side, pairs, explain in (
        ("`scan` only", ours - theirs, _why_only_ours),
        ("percolator only", theirs - ours, _why_only_theirs),
    ):
        counts = Counter(explain(targets[target], documents[id_]) for target, id_ in sorted(pairs))
        for cause, count in counts.most_common():
            tables.row(side, f"{count:,}", *CAUSES[cause])


def _why_only_ours(target: Target, document: Document) -> str:
    text = f"{document.title}\n\n{document.text}"
    start, end, _ = Matcher(given_names(target)).find([text])[0][0]
    if _words(text[start:end]) != _words(target.name):
        return "split"
    if re.match(r"'s\b", text[end:], re.IGNORECASE):
        return "possessive"
    return "joined" if re.search(r"\w[.':_]\w", text[max(start - 2, 0) : end + 2]) else "other"


def _why_only_theirs(target: Target, document: Document) -> str:
    phrase = re.compile(r"\b" + r"\W+".join(_words(target.name)) + r"\b", re.IGNORECASE)
    found = phrase.search(document.title) or phrase.search(document.text)
    for cause, marks in {"stop": r"[.?!]\W*\s|\n\s*\n", "comma": ",", "mark": r"[^\w\s.-]"}.items():
        if found and re.search(marks, found[0]):
            return cause
    return "other"


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
