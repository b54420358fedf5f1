"""What a whole `citeworthy` command costs, as the user would see it."""

import os
import re
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import IO, NamedTuple

# An installed package is not compiled anew at each start.
_ENVIRONMENT = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}


class Cost(NamedTuple):
    """Time by the clock and on all cores together, and peak memory.

    `megabytes` is the peak of the largest process. `total_megabytes` adds up the peaks of the
    command and its workers, on Linux, so the pages that they share count more than once.
    """

    seconds: float
    cpu_seconds: float
    megabytes: float
    total_megabytes: float


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "citeworthy", *map(str, arguments)]


def cost_of(
    *arguments: object, out: IO[bytes] | int = subprocess.DEVNULL, source: Path | None = None
) -> Cost:
    """Run a command in a process of its own, and stop the benchmark if it fails.

    `source` is a folder with another version of the package to run.
    Linux starts a child's peak memory at its parent's, so the caller must stay small.
    """
    environment = _ENVIRONMENT | ({"PYTHONPATH": str(source)} if source else {})
    peaks, ended = {}, Event()
    with TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(command(*arguments), stdout=out, stderr=errors, env=environment)
        Thread(target=_note_peaks, args=(process.pid, peaks, ended), daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{errors.read()[-3_000:]}failed: {' '.join(command(*arguments))}")
    largest, *others = sorted([*peaks.values()] or [0.0], reverse=True)
    largest = max(largest, _megabytes(usage))
    return Cost(seconds, usage.ru_utime + usage.ru_stime, largest, largest + sum(others))


def quickest(*arguments: object, runs: int = 3) -> Cost:
    """The quickest of some runs of a command."""
    return min(cost_of(*arguments) for _ in range(runs))


def own_peak() -> float:
    """The most megabytes that this process has held."""
    return _megabytes(resource.getrusage(resource.RUSAGE_SELF))


def _note_peaks(process: int, peaks: dict[int, float], ended: Event) -> None:
    while not ended.wait(0.1):
        with suppress(OSError):
            lists = Path(f"/proc/{process}/task").glob("*/children")
            for each in (process, *(int(n) for path in lists for n in path.read_text().split())):
                if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{each}/status").read_text()):
                    peaks[each] = int(found[1]) * 1024 / 1e6


def _megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
