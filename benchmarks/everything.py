"""Run every benchmark in turn: python benchmarks/everything.py DATA_FOLDER

It takes some hours. The percolator is measured once, for both rows that are compared with it.
"""

import subprocess
import sys
from pathlib import Path

import import_speed
import percolator
import scan_percolator

SCRIPTS = (
    *("scan_names", "scan_matchers", "scan_corpus", "quality", "models_quality", "models_speed"),
    *("stories_forming", "stories_ties", "stories_speed", "tags_ties", "tags_speed"),
    *("profiles_dump", "files_memory", "live_jetstream", "desk_scale", "desk_busy"),
    *("publishing_learn", "upkeep_speed", "upkeep_faults"),
)


def main(data: Path) -> None:
    measured = percolator.measure(data)
    for module in (scan_percolator, import_speed):
        print(f"\n## {module.__name__}\n", flush=True)
        module.report(data, measured)
    failed = []
    for name in SCRIPTS:
        print(f"\n## {name}\n", flush=True)
        chunks = [data.resolve().parent / "formats/kba/chunks"] * (name == "scan_corpus")
        script = Path(__file__).with_name(f"{name}.py")
        if subprocess.run([sys.executable, script, data, *chunks]).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        sys.exit("give the folder of labelled streams: make bench DATA=FOLDER")
    main(Path(sys.argv[1]))
