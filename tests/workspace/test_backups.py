import gzip
import os
import re
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest
from typer.testing import CliRunner

from citeworthy import Follow, InputError, Judgment, Workspace, WorkspaceError
from citeworthy.cli import app
from citeworthy.formats.atomic_write import save
from citeworthy.model.profiles import Built, Origin
from citeworthy.model.records import Account, Deletion, Like
from citeworthy.model.sources import Health, SourceOptions
from citeworthy.sample import load_sample
from citeworthy.store import rows
from citeworthy.store.accounts import Accounts
from citeworthy.store.fetched import Fetched
from citeworthy.store.passed_over import PassedOver
from citeworthy.store.profiles import StoredProfiles
from citeworthy.store.pruned import Pruned
from citeworthy.store.references import StoredReferences
from citeworthy.store.schema import MIGRATIONS
from citeworthy.store.sources import SourceTables
from citeworthy.store.target_imports import TargetImport, TargetImports
from tests.support import ROOT
from tests.support.streams import ADA, at, doc

SAVED = ROOT / "tests/workspaces"
WEBHOOK = "https://hooks.example/T0/secret-part"


def tables(workspace):
    with closing(sqlite3.connect(workspace.path)) as connection:
        return {
            table: connection.execute(f"SELECT {', '.join(columns)} FROM {table}").fetchall()
            for table, columns in rows.TABLES.items()
        }


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """A workspace with something in every table that is the editor's own."""
    with Workspace(tmp_path_factory.mktemp("busy") / "busy.db") as workspace:
        load_sample(workspace)
        workspace.add([ADA, Follow("a", "b"), Like("a", "1"), Judgment("ada", "later", "vital")])
        workspace.add([doc(101, "Ada Quill\u2028\x00 🌊"), doc(102, "Ada Quill")])
        workspace.add([doc(102, "Ada Quill, edited", edited=at(9)), Deletion("3")])
        workspace.judge("ada", "101", "useful")
        workspace.desk.mute("site", "spam.example")
        workspace.configure(positive="vital")
        workspace.upkeep.keep_days(float("inf"))
        workspace.profiles.configure(contact="editor@example.org")
        workspace.publishing.digests.write(len, at_least="garbage")
        workspace.publishing.digests.add(
            "a@example.org", smtp="127.0.0.1:1", sender="b@example.org"
        )
        listed = b'<opml><body><outline xmlUrl="https://example.org/feed"/></body></opml>'
        workspace.sources.add_opml(listed, options=SourceOptions(every=5))
        connection = workspace._store.database.connection
        PassedOver(connection).add([("102", "ada", 5.0)])
        Fetched(connection).add(["1"])
        TargetImports(connection).put(TargetImport("targets.csv", "ada", ADA))
        StoredProfiles(connection).put("ada", Built(ADA, Origin("Ada Quill", "en")))
        Accounts(connection).put("a", Account("A"), 5.0)
        references = StoredReferences(connection)
        references.set_corrections("101", {"title": "Corrected"})
        references.name_site("example.org", "The Example")
        references.note_archived_copy("https://example.org/a", "", 5.0)
        Pruned(connection).add([doc(9, "gone")])
        SourceTables(connection).put_cursor(1, "posts", Health(due=3.0))
        SourceTables(connection).credit(1, ["1"], {"1": "key"}, 5.0)
        workspace.pages.set_content("ada", "ada.md", b"Ada Quill is a pilot.")
        workspace.pages.verdicts.mark("a.example", trusted=True)
        workspace._store.verdicts.note_check("en", 5.0, "")
        workspace._store.verdicts.choose_copy("1")
        workspace.editions.keep("101")
        workspace.editions.exports.set_template("markdown", "{{ title }}")
        workspace.desk.dismiss(before=at(103))
        workspace.editors.add("Ann", None)
        workspace.profiles.ban(workspace.watch("Bo Marlin", aliases=["Skipper"]).id, "Skipper")
        workspace.stories.remove(workspace.targets(formed=True)[-1].id)
        workspace.upkeep.rebuild()
        assert [table for table, found in tables(workspace).items() if not found] == []
        yield workspace


@pytest.mark.parametrize("name", ["all.jsonl", "all.jsonl.gz", "copy.db"])
def test_a_dump_or_backup_restores_everything(busy, workspace, tmp_path, name):
    path = tmp_path / name
    (busy.upkeep.backup if name.endswith(".db") else busy.upkeep.dump)(path)
    assert {stat.S_IMODE(each.stat().st_mode) for each in (path, workspace.path)} == {0o600}
    with pytest.raises(InputError, match="restored and not imported"):
        workspace.import_files(path)
    workspace.upkeep.restore(path)
    assert tables(workspace) == tables(busy)
    assert (workspace.assessments(), workspace.inbox()) == (busy.assessments(), busy.inbox())
    for setting in (Workspace.configure, lambda w: (w.upkeep.keep_days(), w.profiles.configure())):
        assert setting(workspace) == setting(busy)
    with pytest.raises(InputError, match="not empty"):
        workspace.upkeep.restore(path)


def test_a_damaged_dump_restores_nothing(busy, workspace, tmp_path):
    lines = busy.upkeep.dump(tmp_path / "whole.jsonl").path.read_bytes().splitlines(keepends=True)
    whole = b"".join(lines)
    for content, message in [
        (b"".join(lines[:-1]), "cut off"),
        (gzip.compress(whole)[:-900], "nothing was restored"),
        (b"".join(lines[:30] + lines[31:]), "lost or gained"),
        (b"".join(lines[:2] + lines[1:]), "line 3"),
        (whole.replace(b'"grade":"vital"', b'"grade":"great"'), r"line \d+: .*great"),
        (whole.replace(b'dump":', b'dump":99'), "newer version"),
        (b"".join(lines[1:]), "neither a dump nor a backup"),
        (b"", "neither a dump nor a backup"),
        ((SAVED / "format-1.db.gz").read_bytes(), "unpack it"),
    ]:
        (tmp_path / "damaged").write_bytes(content)
        with pytest.raises(InputError, match=message):
            workspace.upkeep.restore(tmp_path / "damaged")
        assert not any(tables(workspace).values())
    (tmp_path / "damaged").write_bytes(busy.upkeep.backup(tmp_path).read_bytes()[:200_000])
    with pytest.raises(WorkspaceError, match="damaged"):
        workspace.upkeep.restore(tmp_path / "damaged")
    (tmp_path / "edited").write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n") + b"\r\n")
    workspace.upkeep.restore(tmp_path / "edited")
    assert tables(workspace) == tables(busy)


def test_the_commands_overwrite_nothing_and_dump_no_secret(workspace, tmp_path):
    def run(*arguments, db=workspace.path):
        result = CliRunner().invoke(app, [*map(str, arguments), "--db", str(db)])
        return result.output + str(result.exception or "")

    workspace.add([ADA, doc(1, "Ada Quill")])
    workspace.publishing.digests.add(WEBHOOK)
    (path := tmp_path / "precious").write_text("mine")
    for command in ("backup", "dump"):
        assert "exists already" in run(command, path)
        assert "the workspace itself" in run(command, workspace.path, "--overwrite")
        assert "cannot write" in run(command, tmp_path / "no" / "folder.db")
        assert "no folder" in run(command, f"{tmp_path}/unplugged/")
        assert "not a file" in run(command, "-")
    assert "not compressed" in run("backup", tmp_path / "copy.db.gz")
    assert path.read_text() == "mine"
    assert "left out 1 scheduled digest" in run("dump", path, "--overwrite")
    assert "secret-part" not in path.read_text()
    assert "Restored 1 document, 1 target" in run("restore", path, db=tmp_path / "new.db")
    assert "Rebuilt from 1 document" in run("rebuild")
    assert not list(tmp_path.glob(".*"))


ENDED_WHILE_DUMPING = """
import os, sys
from citeworthy.cli import main
from citeworthy.workspace.upkeep import dumps
number = int(sys.argv.pop())
dumps.write_dump = lambda *_: os.kill(os.getpid(), number)
main()
"""


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_dump_that_is_ended_leaves_no_draft_for_long(workspace, tmp_path, ending):
    (folder := tmp_path / "dumps").mkdir()
    arguments = ["dump", folder, "--db", workspace.path, str(ending.value)]
    assert subprocess.run([sys.executable, "-c", ENDED_WHILE_DUMPING, *arguments]).returncode
    left = set(folder.rglob("*"))
    assert bool(left) == (ending == signal.SIGKILL)
    # So far it might be another process's.
    workspace.upkeep.dump(folder / "a.gz")
    assert set(folder.rglob("*")) == {*left, folder / "a.gz"}
    for each in left:
        os.utime(each, (0, 0))
    workspace.upkeep.backup(folder / "b.db")
    assert sorted(each.name for each in folder.iterdir()) == ["a.gz", "b.db"]


def test_a_result_has_no_name_until_it_is_whole(tmp_path):
    def pieces():
        yield b"new " * 10_000
        assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"old")]
        yield b"end"

    (path := tmp_path / "run").write_bytes(b"old")
    save(path, pieces())
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"new " * 10_000 + b"end")


def test_a_backup_leaves_out_what_is_half_written(workspace, tmp_path):
    workspace.add([ADA, doc(1, "Ada Quill")])
    with Workspace(workspace.path) as writer, writer._store.database.writing():
        writer._store.documents.add(doc(2, "not yet"), 0.0)
        copy = workspace.upkeep.backup(tmp_path)
    with Workspace(copy) as opened:
        assert [entry.document.id for entry in opened.inbox()] == ["1"]
        assert opened.status().documents == 1


def test_a_backup_that_was_opened_and_restored_can_be_renewed(workspace, tmp_path):
    Workspace(copy := workspace.upkeep.backup(tmp_path / "copy.db")).close()
    with Workspace(tmp_path / "new.db") as new:
        new.upkeep.restore(copy)
    assert workspace.upkeep.backup(copy, overwrite=True) == copy


def test_what_a_source_brought_still_expires_after_an_early_dump(workspace, tmp_path):
    heading, *lines, _ = gzip.decompress((SAVED / "format-3.jsonl.gz").read_bytes()).splitlines()
    credit = b'{"table":"source_documents","document":3,"source":1,"key":null,"checked":0}'
    end = b'{"table":"end","rows":%d}' % (len(lines) + 1)
    (path := tmp_path / "dump.jsonl").write_bytes(b"\n".join([heading, *lines, credit, end]))
    workspace.upkeep.restore(path)
    assert workspace._store.database.connection.execute("SELECT * FROM fetched").fetchall() == [
        (3,)
    ]


def test_each_format_has_a_saved_workspace():
    assert all((SAVED / f"format-{released}.db.gz").exists() for released in (1, 2, 3))
    assert (SAVED / f"format-{len(MIGRATIONS)}.db.gz").exists(), "run scripts/sample_workspace.py"


@pytest.mark.parametrize("saved", sorted(SAVED.iterdir()), ids=lambda path: path.name)
def test_what_every_release_saved_opens_whole(saved, tmp_path):
    path, is_first = tmp_path / "old.db", saved.name.startswith("format-1.")
    if saved.name.endswith(".db.gz"):
        path.write_bytes(gzip.decompress(saved.read_bytes()))
    with Workspace(path) as workspace:
        if saved.name.endswith(".jsonl.gz"):
            workspace.upkeep.restore(saved)
        if is_first:
            assert workspace.upkeep.prune() == 0
        status = workspace.status()
        assert (status.format, status.settings.settle_days) == (len(MIGRATIONS), 5)
        assert (status.documents, sum(status.judged.values())) == (
            (23, 19) if is_first else (60, 27)
        )
        assert status.awaiting_documents == 1
        given = [target.id for target in workspace.targets(formed=False)]
        assert given == ["ilse-varnholt", "kestrel-tidal", "lock-failure"]
        assert {entry.target.id for entry in workspace.inbox(limit=100)} == set(given)
        assert all(entry.reasons for entry in workspace.inbox(limit=3))
        found = workspace.inbox(search="harbours")
        assert found
        assert all("harbour" in (e.document.title + e.document.text).lower() for e in found)
        assert len(workspace.judged()) == sum(status.judged.values()) - 1
        workspace.watch("Port Sellow")
        assert [each.grade for each in workspace.judged("port-sellow")] == ["neutral"]
        if not is_first:
            assert (workspace.upkeep.keep_days(), len(workspace.desk.mutes())) == (45, 1)
            assert {each.state for each in workspace.sources.list()} == {"paused"}
        if int(re.findall(r"\d+", saved.name)[0]) >= 4:
            assert "It makes turbines." in workspace.pages.version("kestrel-tidal").text
            assert workspace.pages.verdicts.of("https://saltmarsh-gazette.example/29")
            draft = workspace.editions.export("markdown").content
            assert b"Book early." in draft and b"The Coast Wire" in draft
            assert [editor.name for editor in workspace.editors.list()] == ["Ann"]
