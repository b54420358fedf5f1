"""How often "may change" is right: python benchmarks/pages_changes.py DATA_FOLDER [--unlabelled]

There are three settings. A Wikipedia article is compared with its own version of some years before,
from the dumps in `formats` beside the data. A web page of `wikipedia-sources` is compared with the
article that cites it. A story of `reuters` is compared with the last ten on its entity; the product
does not show the mark there, and this is why. A sample of the marked pairs is model-labelled: right
if both sentences state the same thing, with another figure, date or name.
The labels are kept by a checksum of the pair. --unlabelled prints the sample's other pairs.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from zlib import crc32

import goals
import tables

from citeworthy import Dataset, Document, Judgment, Target
from citeworthy.experiments.passages import analysed_cases
from citeworthy.formats.pages.reading import read_page
from citeworthy.formats.wiki.xml_dump import Dump
from citeworthy.model.pages import Page, PageSentence, Section
from citeworthy.ranking.pages.comparison import DocumentSentences
from citeworthy.ranking.pages.index import PageIndex
from citeworthy.text.sentences import sentences
from citeworthy.text.statements import statement

LABELS = Path(__file__).with_suffix(".json")
EARLIER, SAMPLE = 10, 30
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def revised_articles(folder: Path) -> Iterator[tuple[PageIndex, DocumentSentences]]:
    versions = defaultdict(list)
    for path in sorted(folder.iterdir()):
        for page in Dump(path).pages(None, lambda _: None):
            if not page.leads_to:
                versions[page.title].append((page.timestamp, page.wikitext))
    for title, dated in versions.items():
        if len(dated) > 1:
            old, new = (read_page("wikitext", text) for _, text in (min(dated), max(dated)))
            prose = [s.text for s in new.sentences if not new.sections[s.section].is_appendix]
            index, document = PageIndex(old), Document(title, EPOCH, "\n\n".join(prose), title)
            yield index, DocumentSentences(document, index, [title])


def cited_web_pages(dataset: Dataset) -> Iterator[tuple[PageIndex, DocumentSentences]]:
    for case, text in analysed_cases(dataset):
        yield PageIndex(read_page("markdown", case.page)), text


def cited_stories(dataset: Dataset) -> Iterator[tuple[PageIndex, DocumentSentences]]:
    documents = {each.id: each for each in dataset.records(Document)}
    names = {each.id: each.name for each in dataset.records(Target)}
    cited = defaultdict(list)
    for judgment in dataset.records(Judgment):
        if dataset.settings.is_hit(judgment.grade):
            cited[judgment.target].append(documents[judgment.document])
    for target, stories in cited.items():
        for place in range(1, len(stories), 2):
            earlier = stories[max(0, place - EARLIER) : place]
            said = tuple(PageSentence(s, 0) for each in earlier for s in sentences(each.text))
            index = PageIndex(Page((Section("", 0, 0),), said), "en")
            for story in stories[place : place + 2]:
                yield index, DocumentSentences(story, index, [names[target]])


def marked_pairs(comparisons) -> dict[str, set[tuple[str, str]]]:
    """The baseline marks a sentence that has half of the nearest one, and another figure."""
    pairs = {"baseline": set(), "Citeworthy": set()}
    for index, text in comparisons:
        for number in text.relevant:
            match = text.matches[number]
            if match.sentence is not None:
                pair = (index.page.sentences[match.sentence].text, text.sentences[number].text)
                old, new = index.statements[match.sentence].figures, statement(pair[1]).figures
                if match.of_nearest >= 0.5 and old - new and new - old:
                    pairs["baseline"].add(pair)
                if match.mark == "changes":
                    pairs["Citeworthy"].add(pair)
    return pairs


def main(data: Path, show_unlabelled: bool) -> None:
    labels = json.loads(LABELS.read_text("utf-8"))
    known = dict.fromkeys(labels["right"], 1) | dict.fromkeys(labels["wrong"], 0)
    settings = {
        "web pages and their articles": cited_web_pages(Dataset(data / "wikipedia-sources")),
        "two versions of an article": revised_articles(data.parent / "formats/wikipedia"),
        "cited stories": cited_stories(Dataset(data / "reuters")),
    }
    tables.head("Compared", "Method", "Pairs marked", "Labelled", "Right")
    for setting, comparisons in settings.items():
        for method, pairs in marked_pairs(comparisons).items():
            if (setting, method) == ("cited stories", "baseline"):
                continue
            sample = sorted((f"{crc32(' '.join(p).encode()):08x}", p) for p in pairs)[-SAMPLE:]
            rights = [known[key] for key, _ in sample if key in known]
            share = sum(rights) / (len(rights) or 1)
            tables.row(setting, method, len(pairs), len(rights), f"{share:.2f}")
            if (setting, method) == ("two versions of an article", "Citeworthy"):
                goals.record("changes right", share)
            for key, pair in sample if show_unlabelled else ():
                if key not in known:
                    print(key, *pair, sep="\n  ", file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), "--unlabelled" in sys.argv)
