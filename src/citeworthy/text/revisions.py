"""What a document is to the kept one with the same id: a repeat, an edit, or something else."""

from datetime import date
from hashlib import blake2b
from typing import Literal

from msgspec.structs import replace

from citeworthy.model.records import Document
from citeworthy.text.urls import canonical_url

_SHARE_OF_WORDS = 0.6


def digest(*parts: str) -> int:
    """A number that stands for some text and fits an SQLite integer."""
    hashed = blake2b("\0".join(parts).encode(errors="replace"), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


def wording(document: Document) -> int:
    """The digest of a document's title and text."""
    return digest(document.title, document.text)


def compare(kept: Document, met: Document, *, strict: bool) -> Literal["repeat", "edit", "clash"]:
    """An older version or a mere summary is a repeat too: neither replaces what is kept.

    If `strict`, as for ids that the user chose, only a time of editing can make it an edit.
    """
    if kept.deleted or kept == met or _lasting(kept) == _lasting(met):
        return "repeat"
    if (strict and not (kept.edited or met.edited)) or not _are_related(kept, met):
        return "clash"
    if is_marked_newer(kept, met):
        parts = ("title", "text", "links", "tags")
        return "edit" if any(getattr(kept, p) != getattr(met, p) for p in parts) else "repeat"
    is_unchanged = (kept.title, kept.text) == (met.title, met.text)
    is_summary = 2 * len(met.text) < len(kept.text)
    return "repeat" if is_unchanged or is_summary or met.edited != kept.edited else "edit"


def is_marked_newer(kept: Document, met: Document) -> bool:
    """Whether the source says that this version came after the kept one."""
    return met.edited is not None and (kept.edited is None or met.edited > kept.edited)


def revised(kept: Document, met: Document) -> Document:
    """The new version, in the old one's place in time and in its conversation."""
    return replace(
        met,
        time=kept.time,
        undated=kept.undated,
        local_date=kept.local_date or _day_learned(kept, met),
        reply_to=kept.reply_to,
        thread=kept.thread,
        story=kept.story,
        account=met.account or kept.account,
        no_learning=kept.no_learning or met.no_learning,
    )


def erased(document: Document) -> Document:
    """What remains of a post that was taken back: where it was, and nothing that it said."""
    return replace(
        document, title="", text="", links=(), tags=(), mentioned=(), account=None, deleted=True
    )


def _day_learned(kept: Document, met: Document) -> date | None:
    """A page that is fetched later may date a document that came without a date."""
    return met.local_date or (met.time.date() if kept.undated and not met.undated else None)


def _lasting(document: Document) -> Document:
    """Without what differs from one sighting to the next."""
    time = document.time.min if document.undated else document.time
    document = replace(document, publication="", local_date=None)
    return replace(
        document, time=time, account=None, likes=None, reposts=None, replies=None, no_learning=False
    )


def _are_related(kept: Document, met: Document) -> bool:
    """Files number their rows alike and feeds reuse links, so one sign is not enough."""
    same_address = bool(kept.url) and canonical_url(kept.url) == canonical_url(met.url)
    is_edited = bool(kept.edited or met.edited)
    if not (same_address or is_edited):
        return False
    if kept.time == met.time or (kept.title and kept.title == met.title):
        return True
    if same_address and is_edited and not (kept.title or met.title):
        return True
    fewer, more = sorted((set(each.text.lower().split()) for each in (kept, met)), key=len)
    return len(fewer & more) > _SHARE_OF_WORDS * len(fewer)
