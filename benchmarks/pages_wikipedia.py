"""Sections and speed on real articles: python benchmarks/pages_wikipedia.py DATA_FOLDER

The dumps lie in `formats` beside the data. Ten cited sentences are taken out of each article, and
each is to be put back in its section. The articles are split in two by a hash of their titles, and
the settings were chosen on the first half. Then news is compared with the longest article.
"""

import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median, quantiles
from zlib import crc32

import goals
import tables
from msgspec.structs import replace

from citeworthy import Dataset, Document
from citeworthy.formats.pages.reading import read_page
from citeworthy.formats.wiki.xml_dump import Dump
from citeworthy.ranking.pages.comparison import compare
from citeworthy.ranking.pages.index import PageIndex
from citeworthy.text.statements import statement

TAKEN_OUT, FEWEST_CITED, SHORTEST = 10, 20, 40


def placements(title: str, wikitext: str) -> Iterator[dict[str, bool]]:
    """For each sentence that is taken out, which methods put it back where it was."""
    page = read_page("wikitext", wikitext)
    body = {n for n, section in enumerate(page.sections) if n and not section.is_appendix}
    cited = [s for s in page.sentences if s.has_reference and s.section in body]
    cited = [each for each in cited if len(each.text) > SHORTEST]
    if len(cited) < FEWEST_CITED:
        return
    taken = random.Random(0).sample(cited, TAKEN_OUT)
    rest = [each for each in page.sentences if each not in taken]
    index = PageIndex(replace(page, sentences=tuple(rest)))
    [(longest, _)] = Counter(s.section for s in rest if s.section in body).most_common(1)
    for sentence in taken:
        terms = statement(sentence.text).terms - statement(title).terms
        nearest = (index.similarities(terms) * [s.section in body for s in rest]).argmax()
        chosen = {
            "the longest section": longest,
            "that of the nearest sentence": rest[nearest].section,
            "Citeworthy": index.sections.choose(terms),
        }
        yield {method: section == sentence.section for method, section in chosen.items()}


def measure_sections(articles: dict[str, str]) -> None:
    results = defaultdict(lambda: ([], []))
    for title, wikitext in articles.items():
        for placement in placements(title, wikitext):
            for method, is_right in placement.items():
                results[method][crc32(title.encode()) % 2].append(is_right)
    tables.head("Section chosen", "Right, tuning half", "Right, held-out half")
    for method, halves in results.items():
        tables.row(method, *(f"{fmean(half):.3f} of {len(half):,}" for half in halves))


def measure_speed(title: str, wikitext: str, documents: list[Document]) -> None:
    started = time.process_time()
    index = PageIndex(read_page("wikitext", wikitext))
    compare(documents[0], index, [title])
    setup, costs = time.process_time() - started, []
    for document in documents:
        started = time.process_time()
        compare(document, index, [title])
        costs.append(1_000 * (time.process_time() - started))
    slow = quantiles(costs, n=100)[-1]
    tables.head("Page", "Reading it once", "Documents", "Median", "99th percentile", "Longest")
    figures = (f"{each:.1f} ms" for each in (median(costs), slow, max(costs)))
    tables.row(f"{len(wikitext.encode()) / 1_000:.0f} KB", f"{setup:.2f} s", len(costs), *figures)
    goals.record("comparison", slow)


def main(data: Path) -> None:
    articles = {
        page.title: page.wikitext
        for path in sorted((data.parent / "formats/wikipedia").iterdir())
        for page in Dump(path).pages(None, lambda _: None)
        if not page.leads_to
    }
    measure_sections(articles)
    longest = max(articles, key=lambda title: len(articles[title]))
    measure_speed(longest, articles[longest], list(Dataset(data / "news-events").records(Document)))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
