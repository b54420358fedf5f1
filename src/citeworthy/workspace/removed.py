"""`Workspace.removed`: the targets that are no longer watched, and their way back."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from citeworthy.model.errors import InputError
from citeworthy.model.profiles import Removed
from citeworthy.model.records import Target
from citeworthy.pipeline.intake import OnProgress
from citeworthy.store import Store
from citeworthy.store.removals import Removals
from citeworthy.store.targets import TargetsByName
from citeworthy.text.folding import fold, slug
from citeworthy.text.namesakes import descriptions_differ, is_same, labels_of

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace


class RemovedTargets:
    """A removed target keeps its id, judgments, names, bans, query and page."""

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._stored = Removals(store.database.connection)

    def list(self) -> list[Removed]:
        """The last removed first. A story that expired or was merged is not among them."""
        with self._store.database.reading():
            return self._stored.all()

    def get(self, id: str) -> Removed | None:
        """The removed target with this id."""
        with self._store.database.reading():
            is_watched = self._store.targets.get(id.encode(errors="replace").decode())
        return None if is_watched else next((e for e in self.list() if e.target.id == id), None)

    def restore(self, target: str, *, on_progress: OnProgress | None = None) -> Target:
        """Watch a removed target again as it was, by its id or name, and match what came since."""
        removed = {each.target.id: each.target for each in self.list()}
        found = removed.get(target) or TargetsByName([*removed.values()], "removed").find(target)
        self._workspace.add([found], on_progress=on_progress)
        return found


def settle_identity(
    store: Store, new: Target, id: str | None, *, different: bool, is_looked_up: bool = False
) -> tuple[str, Target | None]:
    """The id under which to watch a new target, and the removed one that it is, if any.

    `id` is one that the editor chose. Raises InputError if the target is watched already.
    """
    with store.database.reading():
        if id:
            return id, _holder(store, new, different)
        bearers, free = store.targets.numbered(new.id)
        removed = [each.target for each in Removals(store.database.connection).all()]
        watched = [each for each in bearers if store.targets.get(each.id)]
    if different:
        return free, None
    for known in watched:
        # One that was renamed has given up the name in its id.
        is_named = is_looked_up or fold(new.name) in map(fold, known.names)
        if is_named and is_same(known, replace(new, id=known.id), is_looked_up=is_looked_up):
            raise InputError(
                f"{known.name!r} is already watched: edit it, or describe the new one to tell"
                " them apart",
                hint="the options are --description and --different",
            )
    same = [k for k in removed if not k.formed and is_same(k, new, is_looked_up=is_looked_up)]
    if len(same) > 1:
        labels = labels_of(same)
        names = "; ".join(labels.get(each.id, each.name) for each in same)
        raise InputError(
            f"you watched several before ({names}): restore one of them, or describe the new one",
            hint="see citeworthy watch list --removed",
        )
    return (same[0].id, same[0]) if same else (free, None)


def brought_back(removed: Target, new: Target) -> Target:
    """A removed target, with whatever the editor has now said of it besides."""
    settled = set(map(fold, (*removed.names, *removed.variants, *removed.banned)))
    names = new.aliases if new.query else new.names
    # An entity is what a bare name gives, so it says nothing against a topic or a story.
    kind = removed.kind if new.kind == "entity" else new.kind
    return replace(
        removed,
        kind=kind,
        aliases=(*removed.aliases, *(name for name in names if fold(name) not in settled)),
        description=new.description or removed.description,
        url=new.url or removed.url,
        articles=new.articles or removed.articles,
        query=new.query or removed.query,
    )


def _holder(store: Store, new: Target, different: bool) -> Target | None:
    if watched := store.targets.get(new.id):
        raise InputError(
            f"{watched.name!r} is already watched as {new.id!r}: edit it, or choose another id"
        )
    known = store.targets.ever_watched(new.id)
    if known and (different or not _may_be(known, new)):
        raise InputError(
            f"the id {new.id!r} is that of {known.name!r}, which you watched before:"
            " restore it, or choose another id"
        )
    return known


def _may_be(known: Target, new: Target) -> bool:
    """The editor has given its id, so a word of the name is enough."""
    ours, theirs = (set(slug(" ".join(each.names)).split("-")) for each in (known, new))
    return bool(ours & theirs) and not known.formed and not descriptions_differ(known, new)
