"""A fictional sample. Every person, firm, place, event and judgment in it is invented."""

from pathlib import Path

from citeworthy.workspace import Workspace

FOLDER = Path(__file__).parent


def load_sample(workspace: Workspace) -> None:
    """Fill a new workspace. Its feeds do not exist, so they are paused."""
    workspace.import_files(FOLDER)
    for source in workspace.sources.add_opml((FOLDER / "feeds.opml").read_bytes()):
        workspace.sources.pause(source.address)
    workspace.desk.refresh()
