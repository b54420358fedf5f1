"""The editor's page, what a document adds to it, and verdicts on sources."""

from datetime import datetime
from typing import Literal, TypeAlias

from msgspec import Struct

PageMarkup: TypeAlias = Literal["markdown", "html", "wikitext"]
Mark: TypeAlias = Literal["new", "known", "changes"]
Standing: TypeAlias = Literal["adds", "retells", "copies", "cited", "unknown"]
Rating: TypeAlias = Literal[
    "trusted", "reliable", "no consensus", "unreliable", "deprecated", "blacklisted", "blocked"
]


class Section(Struct, frozen=True):
    """A part of a page. The lead has no title, and level 0.

    `end` is the position in the page's source after which more text would go. An `is_appendix`
    section, such as "References", takes no prose.
    """

    title: str
    level: int
    end: int
    is_appendix: bool = False


class PageSentence(Struct, frozen=True, gc=False):
    """A sentence of a page. `section` is an index into its sections.

    A reference would replace `slot` in the source: an empty span after the sentence, or its
    "citation needed" tag. It is None where the sentence could not be located.
    """

    text: str
    section: int
    has_reference: bool = False
    needs_citation: bool = False
    slot: tuple[int, int] | None = None


class Page(Struct, frozen=True):
    """A parsed page. `references` are the addresses that it cites or links to."""

    sections: tuple[Section, ...]
    sentences: tuple[PageSentence, ...]
    references: tuple[str, ...] = ()
    title: str = ""
    aliases: tuple[str, ...] = ()
    description: str = ""
    url: str = ""


class Finding(Struct, frozen=True):
    """A sentence of a document, as it compares with the page.

    `start` and `end` count characters of the document's text. `known` runs from 0 to 1.
    `page_sentence` is the one that says the same, or that it may change. With `supports`, that
    sentence has no reference and this document could be it.
    """

    text: str
    start: int
    end: int
    mark: Mark = "new"
    known: float = 0.0
    section: str = ""
    section_number: int = 0
    page_sentence: str = ""
    page_sentence_number: int | None = None
    old_value: str = ""
    new_value: str = ""
    supports: bool = False
    needs_citation: bool = False


class Comparison(Struct, frozen=True):
    """What a document is to the page, or to the cited documents of a target that has no page.

    It `adds` something, only `retells` or `copies` the page, or is `cited` there already. It is
    `unknown` if it has no sentence to compare. `findings` come with the most worth citing first.
    """

    against: Literal["page", "cited"]
    standing: Standing
    findings: tuple[Finding, ...] = ()

    @property
    def adds_nothing(self) -> bool:
        """Whether the editor has all that it says."""
        return self.standing in ("retells", "copies", "cited")


class Verdict(Struct, frozen=True):
    """Whether a site will do as a source, according to the editor or to a `wiki`'s list."""

    site: str
    rating: Rating
    wiki: str = ""
    name: str = ""
    link: str = ""

    @property
    def is_barred(self) -> bool:
        """Whether it is not to be cited."""
        return self.rating in ("deprecated", "blacklisted", "blocked")

    def __str__(self) -> str:
        if not self.wiki:
            return f"you marked {self.site} as {'not to be cited' if self.is_barred else 'trusted'}"
        rating = {
            "reliable": "is generally reliable",
            "no consensus": "has no consensus on its reliability",
            "unreliable": "is generally unreliable",
        }.get(self.rating, f"is {self.rating}")
        return f"{self.name or self.site} {rating} on {self.wiki}"


class PageSource(Struct, frozen=True, omit_defaults=True):
    """Where a page is read from.

    `location` is a file's path, a web address, a MediaWiki's API, or a Wikipedia edition's code.
    `title` names a wiki's page. An upload, or a wiki page `as_of` some time, is never read again.
    """

    kind: Literal["file", "web", "wiki", "wikipedia", "upload"]
    location: str
    title: str = ""
    url: str = ""
    as_of: datetime | None = None


class PageVersion(Struct, frozen=True):
    """A page's whole source, as it stood from `time` on."""

    time: datetime
    markup: PageMarkup
    text: str
