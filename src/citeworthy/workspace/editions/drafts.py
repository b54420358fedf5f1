"""Changes to a draft. Each gives a new one, whose items stay together by section."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from citeworthy.model.editions import EditConflictError
from citeworthy.model.errors import InputError, NotFoundError
from citeworthy.store.editions import Contents, KeptItem

MOST_ITEMS = 500
_LONGEST_LINE, _LONGEST_NOTE = 500, 20_000


def find(draft: Contents, document: str) -> KeptItem:
    """The kept item that has a document. Raises NotFoundError."""
    for item in draft.items:
        if document in item.documents:
            return item
    raise NotFoundError(
        f"the draft has no item with the document {document!r}; "
        "perhaps it was dropped, or the edition was closed"
    )


def with_items(draft: Contents, items: Sequence[KeptItem]) -> Contents:
    """Items with no section come first, and each section stands where its first item does."""
    if len(items) > MOST_ITEMS:
        raise InputError(f"an edition can have {MOST_ITEMS} items at most")
    sections = list(dict.fromkeys(["", *(item.section for item in items)]))
    return replace(draft, items=tuple(sorted(items, key=lambda item: sections.index(item.section))))


def swapped(draft: Contents, old: KeptItem, new: KeptItem) -> Contents:
    """The draft with one item changed. One that changes its section goes to the end of that."""
    if new.section == old.section:
        return with_items(draft, [new if item == old else item for item in draft.items])
    return with_items(draft, [*(item for item in draft.items if item != old), new])


def moved(draft: Contents, item: KeptItem, position: int) -> Contents:
    """The draft with an item at a place from 1, in the section of the item that stood there."""
    if not 1 <= position <= len(draft.items):
        raise InputError(f"the position must be from 1 to {len(draft.items)}")
    items = [each for each in draft.items if each != item]
    items.insert(position - 1, replace(item, section=draft.items[position - 1].section))
    return with_items(draft, items)


def merged(item: KeptItem, other: KeptItem, other_is_post: bool) -> KeptItem:
    """One item under the first's lead. The other's lead becomes a post or further coverage."""
    posts = (*item.posts, *[other.lead] * other_is_post, *other.posts)
    coverage = (*item.coverage, *[other.lead] * (not other_is_post), *other.coverage)
    return replace(
        item,
        posts=_each_once(posts, item.lead),
        coverage=_each_once(coverage, item.lead),
        note="\n\n".join(filter(None, (item.note, other.note))),
        note_by=tuple(dict.fromkeys((*item.note_by, *other.note_by))),
    )


def with_note(item: KeptItem, note: str, editor: str) -> KeptItem:
    """The item with a note that an editor has written, or written in."""
    if note == item.note:
        return item
    authors = dict.fromkeys(filter(None, (*item.note_by, editor))) if note else {}
    return replace(item, note=note, note_by=tuple(authors))


def refuse_if_changed(text: str, seen: str | None, new: str | None) -> None:
    """Raise EditConflictError if `new` would replace a text other than the one that was `seen`."""
    if seen is not None and new is not None and text not in (new, checked_texts(note=seen)["note"]):
        raise EditConflictError(text)


def without(items: Iterable[KeptItem], documents: Iterable[str]) -> tuple[KeptItem, ...]:
    """The items that have none of some documents."""
    unwanted = set(documents)
    return tuple(item for item in items if unwanted.isdisjoint(item.documents))


def checked_texts(**texts: str | None) -> dict[str, str]:
    """Those of the editor's texts that are given, tidied. Raises InputError for a long one."""
    checked = {}
    for name, text in texts.items():
        if text is not None:
            is_prose = name in ("note", "intro")
            if len(text) > (most := _LONGEST_NOTE if is_prose else _LONGEST_LINE):
                raise InputError(f"the {name} has over {most:,} characters")
            tidy = text.replace("\r\n", "\n").strip() if is_prose else " ".join(text.split())
            checked[name] = tidy.encode(errors="replace").decode()
    return checked


def _each_once(ids: Iterable[str], lead: str) -> tuple[str, ...]:
    return tuple(id for id in dict.fromkeys(ids) if id != lead)
