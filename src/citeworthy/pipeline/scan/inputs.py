"""The files to scan, on this machine or at fsspec addresses, listed without opening them."""

import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct

from citeworthy.formats.archives import STANDARD_INPUT, files_under, wanted_names
from citeworthy.formats.files import AnyPath
from citeworthy.formats.streams import Input, Pipe
from citeworthy.model.errors import InputError, needing_extra

_REMOTE = re.compile(r"(\w+::)*[a-zA-Z][\w+]+://")
_SECRETS = re.compile(r"(?<=://)[^/]*@|\?.*")
# Each store has its own word for what changes when a file does.
_VERSION_KEY = re.compile(r"etag|modif|mtime|updated|md5|generation", re.IGNORECASE)


class UnreachableError(InputError):
    """A file cannot be had just now, which says nothing about its content."""


class ScanInput(Struct, frozen=True):
    """One file. `version` changes when it does, and is empty if that cannot be told.

    `within` is the folder or pattern that it was found by. `size` is None for a pipe.
    """

    name: str
    address: str
    within: str = ""
    size: int | None = None
    version: str = ""
    # For a remote file: the address that the user gave, which says how to reach the store.
    store: str = ""


def list_files(inputs: Iterable[AnyPath]) -> list[ScanInput]:
    """Raises InputError for an input that is not there."""
    names = list(map(str, inputs))
    if names.count(STANDARD_INPUT) > 1:
        raise InputError("standard input can be read only once")
    return [file for name in names for file in (_remote if _REMOTE.match(name) else _local)(name)]


@contextmanager
def fetched(file: ScanInput) -> Iterator[Input]:
    """A remote file is copied first, so that a broken connection is not taken for damage."""
    if file.address == STANDARD_INPUT:
        yield Pipe(file.name, sys.stdin.buffer)
        return
    with ExitStack() as stack:
        try:
            path = stack.enter_context(_copied(file)) if file.store else Path(file.address)
            if file.size is not None:
                path.open("rb").close()
        except Exception as error:  # Each store's library has error classes of its own.
            raise UnreachableError(f"cannot read {file.name}: {_cause(error)}") from None
        source = Input.of_file(path, found=bool(file.within))
        source.name = file.name
        yield source


def _local(name: str) -> list[ScanInput]:
    if name == STANDARD_INPUT:
        return [ScanInput("standard input", name)]
    if not Path(name).is_dir():
        return [_local_file(Path(name), "")]
    return _some([_local_file(path, name) for path in files_under(Path(name))], name)


def _local_file(path: Path, within: str) -> ScanInput:
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if not path.is_file():
        return ScanInput(str(path), str(path))
    version = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return ScanInput(str(path), str(path.absolute()), within, status.st_size, version)


def _remote(address: str) -> list[ScanInput]:
    shown = _SECRETS.sub("", address)
    try:
        store, path = _store(address)
        if "*" in shown:
            found = store.glob(path, detail=True)
        elif (details := store.info(path))["type"] == "directory":
            found = store.find(path, detail=True)
        else:
            return [ScanInput(shown, path, "", details["size"] or 0, _version(details), address)]
    except Exception as error:
        raise InputError(f"cannot read {shown}: {_cause(error)}") from None
    # What is hidden or clutter is judged by the part of the name that the user did not write.
    root = path.partition("*")[0].rpartition("/")[0] if "*" in shown else path
    paths = {
        each.removeprefix(root).lstrip("/"): each
        for each, details in found.items()
        if details["type"] != "directory"
    }
    names = {each: _SECRETS.sub("", store.unstrip_protocol(each)) for each in paths.values()}
    files = [
        ScanInput(
            names[each], each, shown, found[each]["size"] or 0, _version(found[each]), address
        )
        for each in map(paths.__getitem__, wanted_names(paths))
    ]
    return _some(files, shown)


def _some(files: list[ScanInput], within: str) -> list[ScanInput]:
    if not files:
        raise InputError(f"no file in {within} holds documents")
    return files


def _store(address: str) -> tuple[Any, str]:
    with needing_extra("cluster", "an address"):
        from fsspec import url_to_fs
    store, path = url_to_fs(address)
    return store, path


def _version(details: Mapping[str, Any]) -> str:
    marks = [str(value) for key, value in details.items() if value and _VERSION_KEY.search(key)]
    return " ".join([str(details["size"]), *sorted(marks)]) if marks else ""


@contextmanager
def _copied(file: ScanInput) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        _store(file.store)[0].get_file(file.address, str(copy))
        yield copy


def _cause(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "there is no such file"
    return _SECRETS.sub("", getattr(error, "strerror", None) or str(error) or repr(error))
