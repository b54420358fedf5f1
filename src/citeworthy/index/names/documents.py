"""Names in documents, as given or inflected in each document's language."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from citeworthy.index.names.inflected import InflectedMatcher
from citeworthy.index.names.matcher import Found, Matcher
from citeworthy.model.names import Name
from citeworthy.model.records import Document
from citeworthy.text.inflection import inflector
from citeworthy.text.languages import language_of


class DocumentMatcher:
    """Finds names in any of their forms. A match is always of the name as it was given."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._names = list(names)
        self.uninflected = Matcher(self._names)

    @cached_property
    def _inflected(self) -> InflectedMatcher:
        return InflectedMatcher(self._names)

    def find(self, documents: Sequence[Document]) -> list[tuple[list[Found], list[Found]]]:
        """For each document, the matches in its title and those in its text."""
        titles = self.uninflected.find([document.title for document in documents])
        texts = self.uninflected.find([document.text for document in documents])
        for document, in_title, in_text in zip(documents, titles, texts, strict=True):
            if self._names and (rules := inflector(language_of(document))):
                in_title += self._inflected.find(document.title, rules)
                in_text += self._inflected.find(document.text, rules)
        return list(zip(titles, texts, strict=True))
