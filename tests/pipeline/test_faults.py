import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import httpx
import pytest

from citeworthy import Workspace, WorkspaceError
from tests.support import ROOT
from tests.support.desks import serving
from tests.support.streams import ADA, doc, write_lines

pytestmark = pytest.mark.slow


def test_kills_and_full_disks_lose_nothing():
    command = [sys.executable, ROOT / "benchmarks/upkeep_faults.py", "--trials=7", "--documents=26"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert int(re.search(r"(\d+) of 7 trials", result.stdout)[1]) >= 3


def test_an_open_workspace_goes_on_once_there_is_room(workspace, tmp_path):
    records = [ADA, *(doc(n, f"Ada Quill #tide {n}") for n in range(20))]
    execute = workspace._store.database.connection.execute
    execute("PRAGMA max_page_count = 1")
    with pytest.raises(WorkspaceError, match="disk is full"):
        workspace.add(records)
    execute("PRAGMA max_page_count = 1000000")
    assert workspace.add(records).documents == 20
    with Workspace(tmp_path / "other.db") as other:
        other.add(records)
        assert workspace.assessments() == other.assessments()


def test_the_command_line_and_the_desk_write_at_once(workspace, cli, tmp_path):
    workspace.add([ADA, *(doc(n, f"Ada Quill {n}") for n in range(50))])
    more = write_lines(
        tmp_path / "more", (doc(n, "Ada Quill" * (n % 9 == 0)) for n in range(50, 1_100))
    )
    grades, made = ["vital", "neutral", "useful"], 0
    with (
        serving(workspace.path) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as desk,
        ThreadPoolExecutor() as pool,
    ):
        importing = pool.submit(cli, "import", more, "--db", workspace.path)
        while not importing.done() or made < 50:
            judgment = {"target": "ada", "document": str(made % 50), "grade": grades[made % 3]}
            desk.post("api/judgments", json=judgment).raise_for_status()
            made += 1
        assert "Imported 1,050 documents" in importing.result().stdout
    connection = workspace._store.database.connection
    assert connection.execute("SELECT count(*) FROM judgments").fetchone() == (made,)
    assert workspace.status().documents == 1_100


def test_importing_its_own_folder_leaves_a_workspace_locked(workspace, cli, tmp_path):
    write_lines(tmp_path / "posts.jsonl", [doc(1, "Ada Quill")])
    workspace.import_files(tmp_path)
    cli("status", "--db", workspace.path)
    assert Path(f"{workspace.path}-wal").exists()


def test_many_can_create_one_workspace_at_once(tmp_path):
    together = Barrier(6)

    def watch(number):
        together.wait()
        with Workspace(tmp_path / "new.db") as workspace:
            workspace.watch(f"Name {number}")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(watch, range(6)))
    with Workspace(tmp_path / "new.db") as workspace:
        assert len(workspace.targets()) == 6
