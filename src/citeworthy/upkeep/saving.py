"""Writing a private file that appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkstemp

from citeworthy.errors import InputError


@contextmanager
def draft_of(path: Path, workspace: Path, *, overwrite: bool) -> Iterator[Path]:
    """An empty file with the same ending, which takes the place of `path` after the block."""
    real = path.resolve()
    if str(real).removesuffix("-wal").removesuffix("-shm") == str(workspace.resolve()):
        raise InputError(f"{path} is the workspace itself; choose another name")
    if real.exists() and not overwrite:
        raise InputError(f"{path} exists already; choose another name, or use --overwrite")
    if real.exists() and not real.is_file():
        raise InputError(f"{path} is not a file; choose another name")
    # SQLite would apply the old log to the new file.
    if real.with_name(f"{real.name}-wal").exists():
        raise InputError(f"{path} is a database in use; choose another name")
    try:
        handle, name = mkstemp(path.suffix, f".{real.name}.", real.parent)
        try:
            yield Path(name)
            os.fsync(handle)
        except BaseException:
            Path(name).unlink()
            raise
        finally:
            os.close(handle)
        Path(name).replace(real)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
