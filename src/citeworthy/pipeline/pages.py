"""Compares candidates with their targets' pages, each with the version of a given time."""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from citeworthy.candidates.pairs import Pair
from citeworthy.model.pages import Comparison, Page, PageSentence, Section
from citeworthy.model.records import Document, Grade, Mention, Target
from citeworthy.ranking.pages.comparison import compare, empty_index
from citeworthy.ranking.pages.grading import regraded
from citeworthy.ranking.pages.index import PageIndex
from citeworthy.store import Store
from citeworthy.store.pages import StoredVersion
from citeworthy.text.passages import own_sentences, written_name

_SENTENCES_KEPT = 50_000
_CITED_DOCUMENTS, _READ_OF_EACH = 20, 2_000
_MENTIONS_READ = 20


def parsed(stored: StoredVersion) -> Page:
    """A stored version's page. Only the latest is kept parsed."""
    if stored.parsed:
        return stored.parsed
    # Imported late: the parsers take a while to load.
    from citeworthy.formats.pages.reading import read_page

    page = read_page(stored.version.markup, stored.version.text, stored.address)
    return replace(page, url=stored.address or page.url)


def names_in(document: Document, target: Target, mentions: Sequence[Mention]) -> list[str]:
    """What a document may call a target, the main name first. A story's headline is no name."""
    if target.kind == "story":
        return []
    written = (written_name(document, mention) for mention in mentions[:_MENTIONS_READ])
    return list(dict.fromkeys([target.name, *written]))


class PageComparer:
    """Keeps the indexes of the pages last used. A page is not read until it has a candidate."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pages = store.pages
        self._indexes: dict[Hashable, PageIndex] = {}

    def basis(self, target: str) -> int | tuple[int, ...]:
        """What a target's candidates are compared with now: a page version or cited documents."""
        return self._pages.number_at(target) or self._pages.cited_numbers(target, _CITED_DOCUMENTS)

    def compare(
        self,
        document: Document,
        target: Target,
        mentions: Sequence[Mention],
        basis: int | tuple[int, ...],
    ) -> Comparison:
        """What a document adds to a `basis`."""
        names = names_in(document, target, mentions)
        if isinstance(basis, int):
            return compare(document, self._index(basis), names)
        index = self._index(basis) if basis else empty_index(document)
        return compare(document, index, names, "cited")

    def regrade(
        self, pair: Pair, target: Target, score: float, grade: Grade
    ) -> tuple[float, Grade]:
        """A ranker's answer, corrected by the page as it stood when the document arrived."""
        if (number := self._pages.number_at(target.id, pair.arrival.time)) is None:
            return score, grade
        return regraded(score, grade, self.compare(pair.document, target, pair.mentions, number))

    def _index(self, basis: int | tuple[int, ...]) -> PageIndex:
        kept = self._indexes
        if (index := kept.pop(basis, None)) is None:
            page = parsed(self._pages.get(basis)) if isinstance(basis, int) else self._cited(basis)
            index = PageIndex(page)
            excess = sum(len(each.statements) + 1 for each in kept.values()) - _SENTENCES_KEPT
            while excess > 0:
                excess -= len(kept.pop(next(iter(kept))).statements) + 1
        kept[basis] = index
        return index

    def _cited(self, numbers: tuple[int, ...]) -> Page:
        """Cited documents as one page, in which no sentence stands in a named section."""
        documents = [self._store.documents.arrival(number)[2] for number in numbers]
        sentences = (
            PageSentence(sentence.text, 0, has_reference=True)
            for each in documents
            for sentence in own_sentences(f"{each.text[:_READ_OF_EACH]}\n\n{each.title}")
        )
        return Page((Section("", 0, 0),), tuple(sentences))
