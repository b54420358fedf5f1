"""A live source, how it is doing, and what following it brought."""

from datetime import datetime
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from citeworthy.model.records import Document

SourceKind: TypeAlias = Literal["feed", "bluesky", "mastodon", "x"]
SourceState: TypeAlias = Literal["new", "ok", "failing", "paused"]


class SourceOptions(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How to follow a source; docs/sources.md has each. A token is named here, never held."""

    every: Annotated[float, Meta(ge=1, le=43_200)] | None = None
    full_text: bool = True
    local_links: bool = False
    server: str = ""
    appview: str = ""
    accounts: Annotated[tuple[str, ...], Meta(max_length=10_000)] = ()
    tag: str = ""
    list: str = ""
    local: bool = False
    query: Annotated[str, Meta(max_length=4_096)] = ""
    cap: Annotated[float, Meta(gt=0, le=1_000_000)] | None = None
    learn: bool = False
    token_env: str = ""
    token_file: str = ""


class Source(Struct, frozen=True, kw_only=True):
    """Something to follow. `options.server` is the address that the user gave, and may be local.

    `address` is where it is read now: a feed may have been found elsewhere, or have moved.
    """

    id: int = 0
    kind: SourceKind
    name: str
    address: str
    options: SourceOptions = SourceOptions()
    paused: bool = False

    @property
    def addresses(self) -> tuple[str, str, str]:
        """Its fields that may hold a password or a key."""
        return self.address, self.options.server, self.options.appview


class SourceStatus(Struct, frozen=True):
    """`error` is why it fails now; `notice` is the last thing worth telling, such as a gap.

    `documents` counts all it ever brought, `candidates` those kept that matched a target.
    """

    source: Source
    state: SourceState
    last_success: datetime | None
    error: str
    notice: str
    next_poll: datetime | None
    documents: int
    candidates: int
    cited: int

    @property
    def cited_share(self) -> float:
        """The share of its documents that the editor judged a hit."""
        return self.cited / self.documents if self.documents else 0.0


class Subscribed(Struct, frozen=True):
    """What an OPML file brought: the new sources, and how many were followed already.

    `left_out` names each entry that cannot be followed, with the cause.
    """

    added: tuple[Source, ...]
    known: int
    left_out: tuple[str, ...]


class Followed(Struct, frozen=True):
    """What `follow` brought. `failing` names the sources whose last attempt failed."""

    documents: int = 0
    revised: int = 0
    deleted: int = 0
    failing: tuple[str, ...] = ()


class Sampled(Struct, frozen=True):
    """A document that a source would bring. `text_from` says where its text was taken, and why."""

    document: Document
    text_from: str


class SourceCheck(Struct, frozen=True):
    """What reading a source now would give. `every` is in minutes, and None for a stream."""

    source: Source
    every: int | None
    notice: str
    documents: tuple[Sampled, ...]


class Health(Struct, frozen=True, omit_defaults=True):
    """How a task is doing, in Unix times. `rest_until` was asked for by the other side."""

    due: float = 0.0
    rest_until: float = 0.0
    failures: int = 0
    last_success: float = 0.0
    error: str = ""
