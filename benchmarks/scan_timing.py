"""The `scan` command, timed from the start of its process to the end."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Timed(NamedTuple):
    """By the clock, and on all cores together."""

    seconds: float
    cpu_seconds: float


def timed_scan(targets: Path, out: Path, *arguments: object, runs: int = 3) -> Timed:
    """The quickest of some runs."""
    command = [sys.executable, "-m", "citeworthy", "scan", "--targets", targets, "--out", out]
    return min(_timed(list(map(str, [*command, *arguments]))) for _ in range(runs))


def _timed(command: list[str]) -> Timed:
    # An installed package is not compiled anew at each start.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    started, used = time.perf_counter(), _cpu_of_children()
    result = subprocess.run(command, stderr=subprocess.PIPE, text=True, env=environment)
    if result.returncode:
        sys.exit(result.stderr)
    return Timed(time.perf_counter() - started, _cpu_of_children() - used)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
