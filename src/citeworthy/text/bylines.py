"""Whether a post is by someone who wrote an article."""

from collections.abc import Iterable

import regex

from citeworthy.model.records import Document
from citeworthy.text.tokens import words

_BETWEEN_NAMES = regex.compile(r"[,;/&|()]|\b(?:and|by)\b", regex.IGNORECASE)


def names_of(document: Document) -> set[str]:
    """What its author goes by, in lower case and closed up: "Ada Quill" is "adaquill"."""
    account = document.account
    handles = [document.author, account.handle] if account else [document.author]
    # A handle may end in its server or domain, as "ada@example.org" and "ada.bsky.social" do.
    short = [regex.split(r"@|\.(?=\w+\.\w)", handle.lstrip("@"))[0] for handle in handles]
    return {_closed_up(name) for name in [*short, account.name if account else ""]} - {""}


def is_credited(document: Document, bylines: Iterable[str]) -> bool:
    """Whether a byline, which may list several people, gives the name or handle of its author."""
    credited = (_closed_up(name) for line in bylines for name in _BETWEEN_NAMES.split(line))
    return not names_of(document).isdisjoint(credited)


def _closed_up(name: str) -> str:
    return "".join(words(name)).replace("_", "")
