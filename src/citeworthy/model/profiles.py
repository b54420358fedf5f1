"""What `Workspace.profiles` returns and raises."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from citeworthy.model.errors import InputError
from citeworthy.model.pages import PageVersion
from citeworthy.model.records import Document, Target
from citeworthy.model.results import Passage

_CHOICES_IN_MESSAGE = 8


class Choice(Struct, frozen=True):
    """A page that a name may mean."""

    title: str
    description: str = ""


class AmbiguousError(InputError):
    """A name is the title of no single article. Ask again with the title of one of `choices`."""

    def __init__(self, cause: str, choices: Sequence[Choice]) -> None:
        self.cause = cause
        self.choices = tuple(choices)
        titles = [choice.title for choice in choices[:_CHOICES_IN_MESSAGE]]
        titles += ["…"] * (len(choices) > _CHOICES_IN_MESSAGE)
        super().__init__(f"{cause}; give the title of the one you mean: {'; '.join(titles)}")


class Origin(Struct, frozen=True):
    """The article that a profile was built from. With no `as_of`, as it stood at the time."""

    title: str
    language: str
    as_of: datetime | None = None


class Built(Struct, frozen=True, omit_defaults=True):
    """A target just as its article gives it, and the article itself."""

    target: Target
    origin: Origin
    page: PageVersion | None = None
    is_from_dump: bool = False


class Profile(Struct, frozen=True):
    """A target, with the short names that are `guessed` from its own.

    A topic has the `related_terms` that it has learned, best first.
    """

    target: Target
    guessed: tuple[str, ...]
    origin: Origin | None
    related_terms: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """All that are matched: sure, weak and guessed."""
        return (*self.target.names, *self.target.variants, *self.guessed)


class Removed(Struct, frozen=True):
    """A target that is no longer watched, since `time` if known, and its number of `judgments`."""

    target: Target
    time: datetime | None
    judgments: int


class Example(Struct, frozen=True):
    """A document, and the passage in which a name stands."""

    document: Document
    passage: Passage


class Preview(Struct, frozen=True):
    """Of the latest `searched` documents, how many hold a name; `new` ones no other of its names.

    `examples` has the new ones first.
    """

    name: str
    searched: int
    matched: int
    new: int
    examples: tuple[Example, ...]


class Services(Struct, frozen=True, omit_defaults=True):
    """Whom the services may contact about this workspace's requests, and where they are."""

    contact: str = ""
    wikipedia: str = "https://{language}.wikipedia.org/w/api.php"
    wikidata: str = "https://www.wikidata.org/w/api.php"
    bluesky: str = "https://public.api.bsky.app"
    mastodon: str = "https://{server}"
    wayback: str = ""
    """With no address, archived copies are not looked up."""


class ContactNeededError(InputError):
    """Wikimedia asks every program for a way to reach its user, and none has been given."""
