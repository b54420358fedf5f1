"""Run the benchmarks: python benchmarks/everything.py DATA_FOLDER [NAME...]

Each is a process of its own, whose output is shown when it ends and kept in benchmarks/output.
A table of their goals comes last. A missed goal is not an error, but a failed benchmark is.
"""

import argparse
import os
import platform
import re
import sqlite3
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import goals
import once

ROOT = Path(__file__).resolve().parents[1]
OUTPUT = ROOT / "benchmarks/output"
MACHINE = OUTPUT / "machine.txt"

# The two that are compared with the percolator come together, since a machine's speed drifts.
TIMED = (
    *("scan_percolator", "import_speed", "scan_names", "scan_matchers", "scan_corpus"),
    *("scan_queries", "beside_commit", "after_judgment"),
    *("large_store", "desk_busy", "replays", "tags_replay", "tags_speed", "live_jetstream"),
    "shortlists",
    *("pages_wikipedia", "stories_speed", "models_speed", "profiles_dump", "upkeep_speed"),
)
# These run two at a time, the longest first.
UNTIMED = (
    *("models_memory", "quality", "upkeep_faults", "files_memory", "stories_ties"),
    "namesakes",
    *("tags_ties", "publishing_learn", "publishing_archive", "stories_forming"),
    *("pages_passages", "pages_changes"),
)


def machine() -> str:
    """The hardware and versions, as a sentence."""
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    processor = named[1] if named else platform.machine()
    gigabytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "LightGBM"))
    return (
        f"Citeworthy {project['version']} on {os.cpu_count()} cores of {processor} with "
        f"{gigabytes:.0f} GB; {platform.system()}, Python {platform.python_version()}, "
        f"SQLite {sqlite3.sqlite_version}, {libraries}."
    )


def run(name: str, data: Path) -> str:
    """Run one benchmark, show its output and return it."""
    kept, log = OUTPUT / f"{name}.md", OUTPUT / f"{name}.log"
    kept.unlink(missing_ok=True)
    print(f"{name} starts at {time.strftime('%X')}", file=sys.stderr, flush=True)
    command = [sys.executable, Path(__file__).with_name(f"{name}.py"), data]
    # Two jobs' idle threads would spin on each other's core.
    environment = os.environ | ({"OMP_NUM_THREADS": "1"} if name in UNTIMED else {})
    started = time.monotonic()
    with log.open("wb") as errors:
        ended = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=errors, env=environment, text=True
        )
    output, cause = ended.stdout, ""
    if ended.returncode:
        output, cause = f"{output}\n{goals.FAILED}\n", log.read_text()[-3_000:]
    kept.write_text(output, "utf-8")
    title = f"## {name}: {time.monotonic() - started:.0f} s"
    print(f"\n{title}\n\n{goals.without_records(output)}\n{cause}", flush=True)
    return output


def main(data: Path, names: list[str]) -> None:
    OUTPUT.mkdir(exist_ok=True)
    MACHINE.write_text(machine(), "utf-8")
    started, outputs = time.monotonic(), {}
    with TemporaryDirectory() as shared:
        os.environ[once.VARIABLE] = shared
        for group, together in ((TIMED, 1), (UNTIMED, 2)):
            chosen = [name for name in group if name in names]
            with ThreadPoolExecutor(together) as pool:
                outputs |= zip(chosen, pool.map(lambda name: run(name, data), chosen), strict=True)
    print(f"## Goals, after {(time.monotonic() - started) / 60:.0f} minutes\n\n{machine()}\n")
    print(goals.table(goals.rows(outputs).values()), f"\n\n{goals.FOOTNOTE}", sep="")
    if failed := [name for name, output in outputs.items() if goals.FAILED in output]:
        sys.exit(f'\nTo run the failed ones again: make bench ONLY="{" ".join(failed)}"')


if __name__ == "__main__":
    known = [*TIMED, *UNTIMED]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", help=", ".join(known))
    given = parser.parse_args()
    if not given.data.is_dir():
        sys.exit(f"no folder {given.data}: give that of the labelled streams, as DATA=FOLDER")
    if unknown := [name for name in given.names if name not in known]:
        sys.exit(f"there is no benchmark {unknown[0]!r}; choose from {', '.join(known)}")
    main(given.data, given.names or known)
