"""The matcher beside two built on libraries: python benchmarks/scan_matchers.py DATA_FOLDER

One core, CPU time, and the same work from texts to verified matches. A library takes the place of
the Bloom filter; folding, word edges and the check of spellings are shared. The matches are
compared. It needs the `bench` extra, and passes over a library that is missing.
"""

import sys
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from time import process_time
from unittest.mock import patch

import numpy as np
import tables
from long_stream import long_stream
from scan_names import more_targets

from citeworthy.candidates.entities.names import given_names, guessed_names
from citeworthy.index.names import matcher
from citeworthy.index.names.bloom_filter import BloomFilter
from citeworthy.model.names import Name
from citeworthy.text.boundaries import Layout, Positions, Spans, as_letters

DOCUMENTS = 15_000


class AhoCorasick:
    def __init__(self, folded_names: Sequence[str]) -> None:
        from ahocorasick_rs import BytesAhoCorasick, Implementation

        patterns = _patterns(folded_names)
        self._automaton = BytesAhoCorasick(patterns, implementation=Implementation.DFA)

    def spans(self, layout: Layout) -> Spans:
        hits = self._automaton.find_matches_as_indexes(layout.letters.tobytes(), overlapping=True)
        _, starts, ends = np.fromiter(chain.from_iterable(hits), np.intp).reshape(-1, 3).T
        return _whole_words(layout, starts, ends)


class Hyperscan:
    def __init__(self, folded_names: Sequence[str]) -> None:
        from hyperscan import Database

        self._database, patterns = Database(), _patterns(folded_names)
        self._database.compile(expressions=patterns, ids=list(range(len(patterns))), literal=True)
        self._lengths = np.fromiter(map(len, patterns), np.intp)

    def spans(self, layout: Layout) -> Spans:
        hits: list[int] = []
        self._database.scan(
            layout.letters.tobytes(),
            match_event_handler=lambda name, _start, end, _flags, _own: hits.extend((name, end)),
        )
        names, ends = np.array(hits, np.intp).reshape(-1, 2).T
        return _whole_words(layout, ends - self._lengths[names], ends)


def _patterns(folded_names: Sequence[str]) -> list[bytes]:
    return list({as_letters(name).tobytes() for name in folded_names})


def _whole_words(layout: Layout, starts: Positions, ends: Positions) -> Spans:
    is_whole = layout.begins[starts] & layout.begins.take(ends, mode="clip")
    spans = Spans(starts, ends).only(np.flatnonzero(is_whole))
    return spans.only(np.lexsort(spans))


def measure(search: Callable, names: list[Name], texts: list[str]) -> tuple[float, float, bytes]:
    """Seconds to build, the seconds of the better of two passes, and the matches."""
    started = process_time()
    with patch.object(matcher, "BloomFilter", search):
        built = matcher.Matcher(names)
    seconds = [process_time() - started]
    for _ in range(2):
        started = process_time()
        found = list(built.tables(texts))
        seconds.append(process_time() - started)
    return seconds[0], min(seconds[1:]), np.hstack(found).tobytes()


def main(data: Path) -> None:
    texts = [text for each in long_stream(data, DOCUMENTS) for text in (each.title, each.text)]
    given = [name for target in more_targets(data, 10_000) for name in given_names(target)]
    guessed = {(n.text, n.case): n for t in more_targets(data, 10_000) for n in guessed_names(t)}
    lists = {
        "10,000": given,
        "10,000 and their guessed forms": [*given, *guessed.values()],
        "100,000": [name for target in more_targets(data, 100_000) for name in given_names(target)],
    }
    searches = {"Citeworthy": BloomFilter, "ahocorasick-rs": AhoCorasick, "hyperscan": Hyperscan}
    tables.head("Names", "Built on", "Build, s", "Documents a second")
    for described, names in lists.items():
        answers = set()
        for label, search in searches.items():
            try:
                building, matching, matches = measure(search, names, texts)
            except ImportError:
                tables.row(described, label, "skipped: not installed", "")
                continue
            answers.add(matches)
            tables.row(described, label, f"{building:.2f}", f"{DOCUMENTS / matching:,.0f}")
        if len(answers) > 1:
            sys.exit("the matchers disagree")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
