"""The editor's page, what a document adds to it, and verdicts on sources."""

from datetime import datetime
from typing import Literal, TypeAlias

from msgspec import Struct

from citeworthy.model.records import Document, Grade, Target

PageMarkup: TypeAlias = Literal["markdown", "html", "wikitext"]
Mark: TypeAlias = Literal["new", "known", "changes"]
Standing: TypeAlias = Literal["adds", "retells", "copies", "cited", "unknown"]
Rating: TypeAlias = Literal[
    "trusted",
    "blocked",
    "reliable",
    "no consensus",
    "mixed",
    "unreliable",
    "deprecated",
    "blacklisted",
]
"""The first two are the editor's own, and the others a wiki's."""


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
    """A parsed page. `references` are the addresses that it cites or links to.

    `asides` is the source of its captions, boxes and tables, where they are not read as sentences.
    """

    sections: tuple[Section, ...]
    sentences: tuple[PageSentence, ...]
    references: tuple[str, ...] = ()
    title: str = ""
    aliases: tuple[str, ...] = ()
    description: str = ""
    url: str = ""
    asides: str = ""


class Finding(Struct, frozen=True):
    """A sentence of a document, as it compares with the page.

    `start` and `end` count characters of the document's text. `known` runs from 0 to 1.
    `page_sentence` is the one that says the same, or that it may change. With `supports`, that
    sentence has no reference and this document could be it. `section_number` is None where no
    section fits.
    """

    text: str
    start: int
    end: int
    mark: Mark = "new"
    known: float = 0.0
    section: str = ""
    section_number: int | None = None
    page_sentence: str = ""
    page_sentence_number: int | None = None
    old_value: str = ""
    new_value: str = ""
    supports: bool = False
    needs_citation: bool = False


class Comparison(Struct, frozen=True):
    """What a document is to the page, or to the cited documents of a target that has no page.

    It `adds` something, only `retells` or `copies` the page, or is `cited` there already. It is
    `unknown` if no sentence of it tells anything. `findings` come with the most worth citing first.
    It names the target `in_passing` if neither its headline nor its first sentence does.
    With `headline_known`, the page has its main news, so it can add only details.
    """

    against: Literal["page", "cited"]
    standing: Standing
    findings: tuple[Finding, ...] = ()
    in_passing: bool = False
    headline_known: bool = False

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
            "mixed": "is rated by subject or date",
            "unreliable": "is generally unreliable",
        }.get(self.rating, f"is {self.rating}")
        return f"{self.name or self.site} {rating} on {self.wiki}"


class PageSource(Struct, frozen=True, omit_defaults=True):
    """Where a page is read from.

    `location` is a file's path, a web address, a MediaWiki's API, or a Wikipedia edition's code.
    `title` names a wiki's page. An upload, or a wiki page `as_of` some time, is never read again.
    Only the host of `trusted`, an address that the editor typed, may be on a private network.
    """

    kind: Literal["file", "web", "wiki", "wikipedia", "upload"]
    location: str
    title: str = ""
    url: str = ""
    as_of: datetime | None = None
    trusted: str = ""

    def __str__(self) -> str:
        is_wiki = self.kind in ("wiki", "wikipedia")
        return self.url or (self.title if is_wiki else self.location)


class PageVersion(Struct, frozen=True):
    """A page's whole source, as it stood from `time` on."""

    time: datetime
    markup: PageMarkup
    text: str


class PageState(Struct, frozen=True, omit_defaults=True):
    """What is kept about a target's page beside its versions.

    `error` tells why the last reading failed. `validator` shows whether the page has changed
    since. `cited_since` has the Unix time from which each of its references has stood.
    """

    source: PageSource
    checked: datetime | None = None
    error: str = ""
    validator: str = ""
    cited_since: dict[str, float] = {}


class PageStatus(Struct, frozen=True):
    """A target's page in numbers. `versions` are the times of those that are kept, oldest first."""

    target: str
    source: PageSource
    markup: PageMarkup | None
    versions: tuple[datetime, ...]
    checked: datetime | None
    error: str
    sections: int
    sentences: int
    references: int


class SourceList(Struct, frozen=True):
    """A Wikipedia edition's list of perennial sources: how many `sites` it rated when last read."""

    language: str
    sites: int
    checked: datetime
    error: str = ""


class Refreshed(Struct):
    """The targets whose pages have `changed`, the citations found, and the causes of failures."""

    changed: list[str] = []
    cited: int = 0
    failures: dict[str, str] = {}


class Update(Struct, frozen=True):
    """A pending change to a page: a sentence to `add`, a `change`, or a `source` for a sentence.

    `id` stays the same while it is pending. The editor may have `judged` its document already.
    """

    id: str
    kind: Literal["add", "change", "source"]
    finding: Finding
    document: Document
    grade: Grade
    judged: bool = False
    verdict: Verdict | None = None


class SectionUpdates(Struct, frozen=True):
    """A section of a page's outline, with its sentences and its pending updates."""

    title: str
    level: int
    sentences: tuple[str, ...]
    updates: tuple[Update, ...]


class PageUpdates(Struct, frozen=True):
    """A page's outline, with what is pending under each section, and what fits none of them."""

    target: Target
    page: PageStatus
    sections: tuple[SectionUpdates, ...]
    unplaced: tuple[Update, ...] = ()

    @property
    def updates(self) -> list[Update]:
        """All of them, in the page's order."""
        return [*(each for section in self.sections for each in section.updates), *self.unplaced]


class Patch(Struct, frozen=True):
    """Accepted updates as a unified `diff` of the page's source, and the `text` that it gives."""

    markup: PageMarkup
    filename: str
    diff: str
    text: str
    accepted: int


class SitePage(Struct, frozen=True):
    """A page of a site, and the target that it gives. One that `is_watched` only gets the page."""

    location: str
    id: str
    name: str
    aliases: tuple[str, ...]
    description: str
    is_watched: bool


class Site(Struct):
    """The pages found in a site, and why each of the others was `left_out`."""

    pages: list[SitePage] = []
    left_out: dict[str, str] = {}
