"""10,000 mixed queries in `scan` and in OpenSearch: python benchmarks/scan_queries.py DATA_FOLDER

`scan` is timed as a whole process on the long stream, with the parsing of its queries. The
percolator is timed only while it is warm and answering, at each of several batch sizes.
"""

import sys
import tempfile
from pathlib import Path

import goals
import httpx
import msgspec
import percolator
import tables
from costs import quickest
from long_stream import DOCUMENTS, long_stream
from mixed_queries import Mixed, mixed_queries, with_fields

from citeworthy import Document, Target
from citeworthy.text.tokens import positional_tokens
from citeworthy.text.urls import site_of

QUERIES, FEWER_QUERIES = 10_000, 1_000
BATCH_SIZES = (16_000, 32_000, 64_000)
FIELDS = {
    **{field: {"type": "text"} for field in ("text", "title", "author")},
    **{field: {"type": "keyword"} for field in ("site", "lang")},
}
SPLIT = 'OpenSearch keeps "Quill\'s", "U.S." or "1,500" as one word.'

Pairs = set[tuple[str, str]]


def main(data: Path) -> None:
    documents = list(map(with_fields, long_stream(data)))
    # One round of the stream, so that no document counts twice.
    distinct = [each for each in documents if each.id.startswith("0-")]
    queries = {str(n): query for n, query in enumerate(mixed_queries(distinct, QUERIES))}
    rates, ours = _scan(queries, documents, {each.id for each in distinct})
    tables.head("Work", "Documents a second", "Times the percolator's best")
    if (installed := percolator.installation()) is None:
        tables.row("percolator", percolator.SKIPPED, "")
        for count, rate in rates.items():
            tables.row(f"`scan`, {count:,} queries", f"{rate:,.0f}", "")
        goals.record("queries", None)
        return
    with percolator.running(installed) as client:
        percolator.register(client, {id: query.json for id, query in queries.items()}, FIELDS)
        # These two passes also warm the JVM up.
        theirs, on_our_tokens = (
            percolator.percolate(client, distinct, len(distinct), fields)[1]
            for fields in (_fields, _fields_as_tokens)
        )
        best = _best_rate(client, documents)
    for count, rate in rates.items():
        against = f"{rate / best:.1f}" * (count == QUERIES)
        tables.row(f"`scan`, {count:,} queries", f"{rate:,.0f}", against)
    goals.record("queries", rates[QUERIES] / best)
    _compare(ours, theirs, on_our_tokens, len(distinct))


def _scan(
    queries: dict[str, Mixed], documents: list[Document], compared: set[str]
) -> tuple[dict[int, float], Pairs]:
    """Documents a second by the number of queries, and the pairs for all of them."""
    targets = [Target(id, "topic", id, query=query.text) for id, query in queries.items()]
    encode, rates = msgspec.json.Encoder().encode_lines, {}
    with tempfile.TemporaryDirectory() as folder:
        stream, listed, out = (Path(folder, f"{name}.jsonl") for name in ("in", "targets", "out"))
        stream.write_bytes(encode(documents))
        for count, runs in ((FEWER_QUERIES, 1), (QUERIES, 2)):
            listed.write_bytes(encode(targets[:count]))
            cost = quickest("scan", "--targets", listed, "--out", out, stream, runs=runs)
            rates[count] = DOCUMENTS / cost.seconds
        with out.open("rb") as lines:
            pairs = (tuple(pair.values()) for pair in map(msgspec.json.decode, lines))
            return rates, {pair for pair in pairs if pair[1] in compared}


def _best_rate(client: httpx.Client, documents: list[Document]) -> float:
    """Each size is tried with one batch for each client, and the best once more."""

    def rate(size: int) -> float:
        return percolator.percolate(client, documents[: size * percolator.CLIENTS], size, _fields)[
            0
        ]

    rates = {size: rate(size) for size in BATCH_SIZES}
    best = max(rates, key=rates.__getitem__)
    rates[best] = max(rates[best], rate(best))
    version = client.get("/").json()["version"]["number"]
    for size, each in rates.items():
        tables.row(f"percolator {version}, batches of {size:,}", f"{each:,.0f}", "")
    return rates[best]


def _fields(document: Document) -> dict[str, object]:
    own = {"title": document.title, "author": document.author, "lang": document.lang}
    return {**percolator.words_of(document), **own, "site": site_of(document.url)}


def _fields_as_tokens(document: Document) -> dict[str, object]:
    title, text = (" ".join(positional_tokens(each)) for each in (document.title, document.text))
    return _fields(msgspec.structs.replace(document, title=title, text=text))


def _compare(ours: Pairs, theirs: Pairs, on_our_tokens: Pairs, documents: int) -> None:
    """A difference is explained if it goes when the percolator gets the text split into words."""
    tables.head("Found by", f"Pairs in {documents:,} documents", "Cause")
    tables.row("both", f"{len(ours & theirs):,}", "")
    tables.row("`scan` only", f"{len((ours - theirs) & on_our_tokens):,}", SPLIT)
    tables.row("percolator only", f"{len(theirs - ours - on_our_tokens):,}", SPLIT)
    unexplained = len(ours ^ on_our_tokens)
    tables.row("one of them, given the same words", f"{unexplained:,}", "Unexplained.")
    goals.record("unexplained", unexplained)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
