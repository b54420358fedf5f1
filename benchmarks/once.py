"""Files that several benchmarks need, made once in a run and never kept for the next."""

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

VARIABLE = "CITEWORTHY_BENCH_FILES"
_own = TemporaryDirectory()


def once(name: str, make: Callable[[Path], object]) -> Path:
    """The file of this name, which `make` writes unless an earlier benchmark has."""
    path = Path(os.environ.get(VARIABLE, _own.name), name)
    if not path.exists():
        with TemporaryDirectory(dir=path.parent) as unfinished:
            make(Path(unfinished, name))
            Path(unfinished, name).replace(path)
    return path
