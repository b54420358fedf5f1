"""What a whole `citeworthy` command costs, as the user would see it."""

import os
import resource
import subprocess
import sys
import time
from tempfile import TemporaryFile
from typing import IO, NamedTuple

# An installed package is not compiled anew at each start.
_ENVIRONMENT = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}


class Cost(NamedTuple):
    """Time by the clock and on all cores together, and the peak memory of the largest process."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "citeworthy", *map(str, arguments)]


def cost_of(*arguments: object, out: IO[bytes] | int = subprocess.DEVNULL) -> Cost:
    """Run a command in a process of its own, and stop the benchmark if it fails.

    Linux starts a child's peak memory at its parent's, so the caller must stay small.
    """
    with TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(command(*arguments), stdout=out, stderr=errors, env=_ENVIRONMENT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{errors.read()[-3_000:]}failed: {' '.join(command(*arguments))}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, _megabytes(usage))


def quickest(*arguments: object, runs: int = 3) -> Cost:
    """The quickest of some runs of a command."""
    return min(cost_of(*arguments) for _ in range(runs))


def own_peak() -> float:
    """The most megabytes that this process has held."""
    return _megabytes(resource.getrusage(resource.RUSAGE_SELF))


def _megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
