"""Writing a file that appears whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError

_PREFIX, _SUFFIX = ".citeworthy-", ".part"
# A draft is written without a pause, so one that has rested this long has lost its process.
_ABANDONED_AFTER = 600.0


def save(path: Path, pieces: Iterable[bytes]) -> None:
    """Write pieces that may be long in coming. Until the last, a kill leaves no file behind."""
    with _explained(path), TemporaryFile(dir=path.resolve().parent) as nameless:
        nameless.writelines(pieces)
        nameless.seek(0)
        with _draft_of(path) as draft, draft.open("wb") as file:
            shutil.copyfileobj(nameless, file)
            _copy_access(path, draft)


@contextmanager
def private_draft(path: Path, workspace: Path, *, overwrite: bool) -> Iterator[Path]:
    """An empty file for its owner alone, which after the block is on the disk as `path`."""
    real = path.resolve()
    if str(real).removesuffix("-wal").removesuffix("-shm") == str(workspace.resolve()):
        raise InputError(f"{path} is the workspace itself; choose another name")
    if str(path) == "-" or (real.exists() and not real.is_file()):
        raise InputError(f"{path} is not a file; choose another name")
    if real.exists() and not overwrite:
        raise InputError(f"{path} exists already; choose another name, or use --overwrite")
    # SQLite would apply the old log to the new file.
    if real.with_name(f"{real.name}-wal").exists():
        raise InputError(f"{path} is a database in use; choose another name")
    with _explained(path), _draft_of(path) as draft:
        draft.touch(0o600)
        yield draft
        _flush(draft, os.O_RDWR)
    # Not every system can flush a folder.
    with suppress(OSError):
        _flush(real.parent, os.O_RDONLY)


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """It has a folder of its own, so that it can have the final name, and SQLite a journal."""
    real = path.resolve()
    _clear_abandoned(real.parent)
    with TemporaryDirectory(_SUFFIX, _PREFIX, real.parent) as folder:
        yield (draft := Path(folder, path.name))
        draft.replace(real)


def _copy_access(earlier: Path, draft: Path) -> None:
    """There may be no earlier file, no right to give one away, or a file system without modes."""
    with suppress(OSError):
        shutil.copymode(earlier, draft)
        if sys.platform != "win32":
            status = earlier.stat()
            os.chown(draft, -1, status.st_gid)
            os.chown(draft, status.st_uid, -1)


def _clear_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*{_SUFFIX}"):
        with suppress(OSError):
            written = max(each.stat().st_mtime for each in (folder, *folder.iterdir()))
            if wall_clock.now() - written > _ABANDONED_AFTER:
                shutil.rmtree(folder)


def _flush(path: Path, mode: int) -> None:
    handle = os.open(path, mode)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
