"""What the demo shows besides the sample's stream: a page, a topic and an edition."""

import shutil
from pathlib import Path

from citeworthy.model.errors import InputError
from citeworthy.sample import FOLDER, load_sample
from citeworthy.workspace import Workspace

_PAGE = FOLDER / "ilse-varnholt.wiki"
_NOTES = {
    "50": ("Ferries", "Book before the 24th if you must reach the islands."),
    "18": ("Town hall", "Nominations open on 4 August."),
    "19": ("Town hall", ""),
}


def load_demo(workspace: Workspace) -> None:
    """Fill a new workspace as an editor's might be in the middle of a week."""
    workspace.watch("ferry services", kind="topic", description="Ferries, their crews and sailings")
    load_sample(workspace)
    workspace.pages.set_content("ilse-varnholt", _PAGE.name, _PAGE.read_bytes())
    workspace.editions.configure(title="The Sellow Week")
    for document, (section, note) in _NOTES.items():
        workspace.editions.keep(document, section=section)
        workspace.editions.edit(document, note=note)
    workspace.desk.refresh()


def copy_sample(folder: Path) -> None:
    """Put the sample's files in a new folder."""
    if folder.exists():
        raise InputError(f"{folder} exists already; name a new folder")
    folder.mkdir(parents=True)
    for path in FOLDER.iterdir():
        if path.is_file() and path.suffix != ".py":
            shutil.copyfile(path, folder / path.name)
