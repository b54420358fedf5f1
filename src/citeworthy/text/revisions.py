"""What a document is to the kept one with the same id: a repeat, an edit, or something else."""

from datetime import date, time
from hashlib import blake2b
from typing import Literal, TypeAlias

from msgspec.structs import replace

from citeworthy.model.records import Document
from citeworthy.text.urls import canonical_url

Verdict: TypeAlias = Literal["repeat", "edit", "deletion", "unmarked", "unrelated"]

_SHARE_OF_WORDS = 0.6
_ID_KEPT = 3_000


def digest(*parts: str) -> int:
    """A number that stands for some text and fits an SQLite integer."""
    hashed = blake2b("\0".join(parts).encode(errors="replace"), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


def wording(document: Document) -> int:
    """The digest of a document's title and text."""
    return digest(document.title, document.text)


def possible_ids(document: Document) -> tuple[str, str, str]:
    """Its own id, then those that it is kept under if unrelated documents have taken that.

    The second rests on what no edit changes, so that an edit or a deletion finds it again.
    """
    date = "" if document.undated else document.time.isoformat()
    origin, stem = digest(date, document.source) % 2**32, document.id[:_ID_KEPT]
    return document.id, f"{stem}#{origin:08x}", f"{stem}#{wording(document) % 2**64:x}"


def with_id(document: Document, id: str) -> Document:
    """The document under another id, which the thread that it opens takes too."""
    if id == document.id:
        return document
    return replace(
        document, id=id, thread=id if document.thread == document.id else document.thread
    )


def compare(kept: Document, met: Document, *, strict: bool) -> Verdict:
    """An older version or a mere summary is a repeat too: neither replaces what is kept.

    Ids that the user chose are `strict`: files number their rows alike, so the records must agree
    in something else, and a change with no time of editing is `unmarked`.
    """
    if kept == met or _lasting(kept) == _lasting(met):
        return "repeat"
    if strict and _contradict(kept, met):
        return "unrelated"
    if kept.deleted or met.deleted:
        return _compare_deleted(kept, met) if strict else "repeat" if kept.deleted else "deletion"
    if strict and not (kept.edited or met.edited):
        return "unmarked" if _is_correction(kept, met) else "unrelated"
    if not _are_related(kept, met):
        return "unrelated"
    if is_marked_newer(kept, met):
        parts = ("title", "text", "links", "tags")
        return "edit" if any(getattr(kept, p) != getattr(met, p) for p in parts) else "repeat"
    is_unchanged = (kept.title, kept.text) == (met.title, met.text)
    is_summary = 2 * len(met.text) < len(kept.text)
    return "repeat" if is_unchanged or is_summary or met.edited != kept.edited else "edit"


def is_marked_newer(kept: Document, met: Document) -> bool:
    """Whether the source says that this version came after the kept one."""
    return met.edited is not None and (kept.edited is None or met.edited > kept.edited)


def corrects_date(kept: Document, met: Document, verdict: Verdict) -> bool:
    """Whether a record of the user's own is the kept document with another date."""
    if kept.time == met.time or any(each.undated or each.deleted for each in (kept, met)):
        return False
    is_same = (kept.title, kept.text) == (met.title, met.text) and not is_marked_newer(met, kept)
    return verdict == "edit" or (is_same and verdict != "unrelated")


def dating(document: Document) -> int:
    """The digest of a document's date."""
    return digest(document.time.isoformat())


def redated(kept: Document, met: Document) -> Document:
    """The kept document with the date of its correction."""
    return replace(kept, time=met.time, local_date=met.local_date)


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
    date = document.time.min if document.undated else document.time
    document = replace(document, publication="", local_date=None)
    return replace(
        document, time=date, account=None, likes=None, reposts=None, replies=None, no_learning=False
    )


def _contradict(kept: Document, met: Document) -> bool:
    if _same_address(kept, met):
        return False
    told = ((kept.source, met.source), (kept.author, met.author), (kept.url, met.url))
    # A repeat of the very text is no other document, whatever else was corrected.
    is_same_text = bool(kept.text) and (kept.time, kept.text) == (met.time, met.text)
    return not is_same_text and any(one and other and one != other for one, other in told)


def _compare_deleted(kept: Document, met: Document) -> Verdict:
    """Erasing cannot be undone, so a row that may be another file's erases nothing."""
    same_place = kept.time == met.time or _same_address(kept, met)
    if kept.deleted:
        return "repeat" if same_place or met.deleted else "unrelated"
    # Exports put a word such as "[deleted]" where the text was.
    if len(met.text.split()) > 1:
        return "deletion" if _same_address(kept, met) or _share_words(kept, met) else "unrelated"
    if met.title and kept.title and met.title != kept.title and not _same_address(kept, met):
        return "unrelated"
    shared = (met.source and met.source == kept.source, met.author and met.author == kept.author)
    return "deletion" if same_place or any(shared) else "unmarked"


def _is_correction(kept: Document, met: Document) -> bool:
    if (kept.title, kept.text) == (met.title, met.text):
        return True
    same_place = kept.time == met.time or _same_address(kept, met)
    return same_place and (_same_title(kept, met) or _share_words(kept, met))


def _are_related(kept: Document, met: Document) -> bool:
    """Files number their rows alike and feeds reuse links, so one sign is not enough."""
    same_address, is_edited = _same_address(kept, met), bool(kept.edited or met.edited)
    if not (same_address or is_edited):
        return False
    # Many documents share a date that has no time of day.
    same_time = kept.time == met.time and (same_address or kept.time.time() != time.min)
    # An aggregator gives only an article's address, under a headline that may be its own.
    is_only_linked = any(each.undated and not each.text for each in (kept, met))
    if same_time or _same_title(kept, met) or (same_address and is_only_linked):
        return True
    return (same_address and is_edited and not (kept.title or met.title)) or _share_words(kept, met)


def _same_address(kept: Document, met: Document) -> bool:
    return bool(kept.url) and canonical_url(kept.url) == canonical_url(met.url)


def _same_title(kept: Document, met: Document) -> bool:
    return bool(kept.title) and kept.title == met.title


def _share_words(kept: Document, met: Document) -> bool:
    fewer, more = sorted((set(each.text.lower().split()) for each in (kept, met)), key=len)
    return len(fewer & more) > _SHARE_OF_WORDS * len(fewer)
