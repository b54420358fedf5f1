"""Trying a name on documents before the editor adds or bans it."""

from collections.abc import Sequence

from msgspec.structs import replace

from citeworthy.matching.matcher import Matcher
from citeworthy.matching.names import given_names, guessed_names
from citeworthy.profiles.records import Example, Preview
from citeworthy.records import Document, Mention, Target
from citeworthy.text.folding import fold
from citeworthy.text.passages import passage

_EXAMPLES = 5


def preview(name: str, target: Target | None, documents: Sequence[Document], sure: bool) -> Preview:
    """What a name matches, beside what the target's other names do."""
    trial = Target("trial", "entity", name)
    if sure:
        tried = list(given_names(trial))
    else:
        weak = guessed_names(replace(trial, name="-", variants=(name,)))
        tried = [each for each in weak if each.text == name]
    known = [*given_names(target), *guessed_names(target)] if target else []
    matcher = Matcher(tried + [each for each in known if fold(each.text) != fold(name)])
    titles = matcher.find([document.title for document in documents])
    texts = matcher.find([document.text for document in documents])
    new: list[tuple[Document, list[Mention]]] = []
    old: list[tuple[Document, list[Mention]]] = []
    for document, title, text in zip(documents, titles, texts, strict=True):
        mentions = [
            Mention(name, in_title, start, end)
            for in_title, found in ((True, title), (False, text))
            for start, end, each in found
            if each in tried
        ]
        if mentions:
            (new if len(mentions) == len(title) + len(text) else old).append((document, mentions))
    examples = tuple(Example(d, passage(d, mentions)) for d, mentions in (new + old)[:_EXAMPLES])
    return Preview(name, len(documents), len(new) + len(old), len(new), examples)
