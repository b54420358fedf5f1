"""Importing targets without undoing what the editor, or another file, has said of them."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from msgspec.structs import asdict, replace

from citeworthy.model.records import Target
from citeworthy.store import Store
from citeworthy.store.target_imports import TargetImport, TargetImports
from citeworthy.text.folding import fold, slug

_LISTS = ("aliases", "variants", "banned")
_NAMED_IN_A_NOTE = 5


class TargetMerge:
    """A three-way merge of a file's row, the same row at its last import, and the stored target.

    `ids` tells where a row went if another target had its id. Use it in a transaction.
    """

    def __init__(self, store: Store, file: str) -> None:
        self._targets = store.targets
        self._imports = TargetImports(store.database.connection)
        self._file = file
        self.ids: dict[str, str] = {}
        self._removed: list[str] = []
        self._added: dict[str, str] = {}

    def merged(self, rows: Iterable[Target]) -> Iterator[Target]:
        """The targets as they should be stored. A removed one stays removed."""
        for row in rows:
            id, base = self._place(row)
            self._imports.put(TargetImport(self._file, id, row))
            if id != row.id:
                self.ids[row.id] = id
            if stored := self._targets.get(id):
                yield _merge(base or Target(id, stored.kind, stored.name), row, stored)
            elif self._targets.was_ever_watched(id):
                self._removed.append(row.name)
            else:
                if id != row.id:
                    self._added[id] = row.name
                yield replace(row, id=id)

    def notes(self) -> Iterator[str]:
        """What the editor may not expect."""
        if self._removed:
            yield f"left out, since you stopped watching them: {_some(self._removed)}"
        if self._added:
            names = [f"{name} as {id}" for id, name in self._added.items()]
            yield f"added beside a different target with the same id: {_some(names)}"

    def _place(self, row: Target) -> tuple[str, Target | None]:
        """The id of the target that a row describes, and the row as it was last imported."""
        earlier = self._imports.with_id(row.id)
        own = [each for each in earlier if self._file and each.file == self._file]
        if same := own or [each for each in earlier if each.row == row]:
            return same[0].target, same[0].row
        for id in (row.id, *(each.target for each in earlier)):
            known = self._targets.ever_watched(id)
            if known is None or _is_same(known, row):
                return id, None
        spare = (f"{row.id}-{number}" for number in count(2))
        return next(id for id in spare if not self._targets.was_ever_watched(id)), None


def _is_same(known: Target, row: Target) -> bool:
    """An id that the user chose needs a name in common. A name alone must not be contradicted."""
    if not _share_a_name(known, row):
        return False
    if row.id != slug(row.name):
        return True
    if known.url and row.url:
        return known.url == row.url
    if known.description and row.description:
        one, other = (set(map(fold, each.description.split())) for each in (known, row))
        return 2 * len(one & other) > min(len(one), len(other))
    return not (known.aliases and row.aliases) or not set(known.aliases).isdisjoint(row.aliases)


def _share_a_name(one: Target, other: Target) -> bool:
    return not set(map(fold, one.names)).isdisjoint(map(fold, other.names))


def _merge(base: Target, row: Target, stored: Target) -> Target:
    """The stored target with the row's changes. An emptied cell spares an edited value."""
    changes: dict[str, Any] = {}
    for name, new in asdict(row).items():
        old, kept = getattr(base, name), getattr(stored, name)
        if name == "id" or new == old:
            continue
        if name in _LISTS:
            staying = (each for each in kept if each in new or each not in old)
            changes[name] = tuple(dict.fromkeys([*staying, *(e for e in new if e not in old)]))
        elif new or kept == old:
            changes[name] = new
    return replace(stored, **changes)


def _some(names: list[str]) -> str:
    more = len(names) - _NAMED_IN_A_NOTE
    return ", ".join(names[:_NAMED_IN_A_NOTE]) + (f" and {more:,} more" if more > 0 else "")
