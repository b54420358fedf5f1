"""The matcher beside two libraries: python benchmarks/scan_matchers.py DATA_FOLDER

One core, CPU time. The libraries get text that is already folded and only list where a name's
letters occur. The matcher also folds, and checks word edges and spelling. It remembers the
spellings that it has checked, so the first pass stands apart from the best of three more.
It needs the `bench` extra, and passes over a library that is missing.
"""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from time import process_time

import tables
from long_stream import long_stream
from scan_names import more_targets

from citeworthy.candidates.entities.names import given_names
from citeworthy.index.names.matcher import Matcher
from citeworthy.model.names import Name
from citeworthy.text.folding import fold

DOCUMENTS = 15_000

Search = Callable[[Sequence[str], bytes], object]


def ours(names: list[Name]) -> Search:
    matcher = Matcher(names)
    return lambda texts, _: list(matcher.tables(texts))


def ahocorasick(names: list[Name]) -> Search:
    from ahocorasick_rs import BytesAhoCorasick, Implementation

    automaton = BytesAhoCorasick(_patterns(names), implementation=Implementation.DFA)
    return lambda _, folded: automaton.find_matches_as_indexes(folded, overlapping=True)


def hyperscan(names: list[Name]) -> Search:
    from hyperscan import Database

    database, patterns = Database(), _patterns(names)
    database.compile(expressions=patterns, ids=list(range(len(patterns))), literal=True)

    def search(_: Sequence[str], folded: bytes) -> object:
        hits = []
        database.scan(folded, match_event_handler=lambda *hit: hits.append(hit))
        return hits

    return search


def _patterns(names: list[Name]) -> list[bytes]:
    return list({fold(name.text).encode() for name in names})


def _seconds(search: Search, texts: Sequence[str], folded: bytes) -> float:
    started = process_time()
    search(texts, folded)
    return process_time() - started


def main(data: Path) -> None:
    texts = [text for each in long_stream(data, DOCUMENTS) for text in (each.title, each.text)]
    folded = "\0".join(map(fold, texts)).encode()
    builders = {"Citeworthy": ours, "ahocorasick-rs, DFA": ahocorasick, "hyperscan": hyperscan}
    tables.head("Names", "Search", "Build, s", "Documents a second, first pass", "Later passes")
    for count in (10_000, 100_000):
        names = [name for target in more_targets(data, count) for name in given_names(target)]
        for label, build in builders.items():
            started = process_time()
            try:
                search = build(names)
            except ImportError:
                tables.row(f"{count:,}", label, "skipped: not installed", "", "")
                continue
            built = process_time() - started
            first, *later = (DOCUMENTS / _seconds(search, texts, folded) for _ in range(4))
            tables.row(f"{count:,}", label, f"{built:.2f}", f"{first:,.0f}", f"{max(later):,.0f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
