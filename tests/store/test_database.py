import gzip
import os
import shutil
import sqlite3
import subprocess
import sys

import pytest

from citeworthy import Workspace, WorkspaceError
from tests.support import ROOT
from tests.support.streams import ADA, doc

READER = """
import sys
from citeworthy import Workspace, WorkspaceError
with Workspace(sys.argv[1]) as workspace:
    workspace.upkeep.dump(sys.argv[2])
    exports = [workspace.publishing.export("csv", which=each) for each in ("cited", "suggested")]
    workspace.editions.shortlist()
    print(workspace.status().documents > 0, [each.count > 0 for each in exports])
    try:
        workspace.watch("Tam Oar")
    except WorkspaceError as error:
        print(error)
"""


@pytest.mark.parametrize("saved", [None, "format-3.db.gz"])
@pytest.mark.slow
def test_a_read_only_workspace_can_be_read_and_stays_as_it_is(tmp_path, saved):
    # Root may write anywhere, unless it gives that power up.
    powerless = ["setpriv", "--bounding-set", "-dac_override"] * (os.geteuid() == 0)
    if powerless and not shutil.which("setpriv"):
        pytest.skip("as root, it needs setpriv")
    path = tmp_path / "archive" / "old.db"
    with Workspace(path) as workspace:
        workspace.add([ADA, doc(1, "Ada Quill spoke"), doc(2, "Ada Quill sang")])
        workspace.judge("ada", "1", "vital")
    if saved:
        path.write_bytes(gzip.decompress((ROOT / "tests/workspaces" / saved).read_bytes()))
    before = {each: each.read_bytes() for each in path.parent.iterdir()}
    path.chmod(0o400)
    path.parent.chmod(0o500)
    command = [*powerless, sys.executable, "-c", READER, path, tmp_path / "dump.jsonl"]
    printed = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    assert printed.splitlines() == [
        "True [True, True]",
        f"cannot change {path}: it, or its folder, is read-only",
    ]
    assert {each: each.read_bytes() for each in path.parent.iterdir()} == before


def test_an_old_sqlite_is_refused_before_a_file_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(WorkspaceError, match=r"needs SQLite 3\.35"):
        Workspace(tmp_path / "new.db")
    assert not (tmp_path / "new.db").exists()


def test_a_damaged_file_is_called_damaged(tmp_path):
    with Workspace(tmp_path / "a.db") as workspace:
        workspace.add([ADA, doc(1, "Ada Quill")])
        query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
        page, size = workspace._store.database.connection.execute(query, ("documents",)).fetchone()
    with workspace.path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with Workspace(workspace.path) as damaged, pytest.raises(WorkspaceError) as caught:
        damaged.upkeep.rebuild()
    assert "is damaged" in str(caught.value)
    assert "room" not in str(caught.value)
