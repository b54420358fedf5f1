"""Plain name matching over a stream: no guesses, no learning, no store."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from citeworthy.batching import batches
from citeworthy.matching.names import given_names
from citeworthy.records import Document, Target

if TYPE_CHECKING:
    from citeworthy.matching.matcher import Matcher


def scan(targets: Iterable[Target], documents: Iterable[Document]) -> Iterator[tuple[str, str]]:
    """The ids of target and document wherever a title or text holds a name or alias."""
    # Imported late: NumPy takes a while to load.
    from citeworthy.matching.matcher import Matcher

    matcher = Matcher(name for target in targets for name in given_names(target))
    for batch in batches(documents, weigh=lambda document: len(document.text)):
        for index, target in named_in(batch, matcher):
            yield target, batch[index].id


def named_in(documents: Sequence[Document], matcher: "Matcher") -> list[tuple[int, str]]:
    """The index of each document with the id of each target that it names, in that order."""
    texts = [text for document in documents for text in (document.title, document.text)]
    matches = matcher.matches(texts)
    # A set would lose the order, which makes sorting quick.
    return sorted({(index // 2, name.target): None for index, _, _, name in matches})
