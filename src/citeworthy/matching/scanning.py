"""Plain name matching over a stream: no guesses, no learning, no store."""

from collections.abc import Iterable, Iterator

from citeworthy.batching import batches
from citeworthy.matching.names import given_names
from citeworthy.records import Document, Target


def scan(targets: Iterable[Target], documents: Iterable[Document]) -> Iterator[tuple[str, str]]:
    """The ids of target and document wherever a title or text holds a name or alias."""
    # Imported late: NumPy takes a while to load.
    from citeworthy.matching.matcher import Matcher

    matcher = Matcher(name for target in targets for name in given_names(target))
    for batch in batches(documents, weigh=lambda document: len(document.text)):
        titles = matcher.find([document.title for document in batch])
        texts = matcher.find([document.text for document in batch])
        for document, title, text in zip(batch, titles, texts, strict=True):
            for target in sorted({name.target for _, _, name in title + text}):
                yield target, document.id
