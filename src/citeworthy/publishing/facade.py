"""`Workspace.publishing`. It is imported at every start, so heavy libraries are imported late."""

from typing import TYPE_CHECKING

from citeworthy.store import Store

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace


class Publishing:
    """Exports, digests, and learning from what was published."""

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
