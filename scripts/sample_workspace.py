"""Save the sample as tests/workspaces/format-N.db.gz, for every later release to open.

Run it with the release whose format is N: python scripts/sample_workspace.py
"""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import citeworthy
from citeworthy import Judgment, Workspace

SAMPLE = Path(citeworthy.__file__).with_name("sample")
SAVED = Path(__file__).parents[1] / "tests" / "workspaces"


def use(workspace: Workspace, version: int) -> None:
    """Leave something of each kind that an editor leaves."""
    workspace.import_files(SAMPLE)
    workspace.watch("Port Sellow")
    for target, grade in (("port-sellow", "neutral"), ("kestrel-tidal", "vital")):
        workspace.judge(target, workspace.inbox(target)[0].document.id, grade)
    workspace.unwatch("port-sellow")
    workspace.add([Judgment("ilse-varnholt", "yet to come", "useful")])
    workspace.configure(settle_days=5)
    if version >= 2:
        for source in workspace.sources.add_opml((SAMPLE / "feeds.opml").read_bytes()):
            workspace.sources.pause(source.address)
        workspace.desk.mute("site", "spam.example")
        workspace.upkeep.keep_days(45)
        workspace.desk.refresh()
    if version >= 4:
        workspace.pages.set_content("kestrel-tidal", "ktw.md", b"# KTW\n\nIt makes turbines.\n")
        workspace.pages.verdicts.mark("saltmarsh-gazette.example", trusted=False)
        workspace.editions.keep("50")
        workspace.editions.edit("50", note="Book early.")
        workspace.publishing.references.name_site("coast-wire.example", "The Coast Wire")
        workspace.editors.add("Ann", "a made-up password")


def main() -> None:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "sample.db")
        with Workspace(path) as workspace:
            use(workspace, version := workspace.status().format)
            if version >= 2:
                workspace.upkeep.dump(SAVED / f"format-{version}.jsonl.gz", overwrite=True)
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("VACUUM")
        (SAVED / f"format-{version}.db.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
