"""From what the user names to single inputs: folders, archives, workbooks, standard input."""

import os
import re
import shutil
import sys
import tarfile
import weakref
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import IO, TypeAlias

from citeworthy.formats.streams import (
    DamageError,
    Input,
    Pipe,
    Upload,
    scratch_file,
    swells,
    too_swollen,
)
from citeworthy.model.errors import InputError

STANDARD_INPUT = "-"

_Openers: TypeAlias = Mapping[str, Callable[[], IO[bytes]]]

_ZIP = b"PK\x03\x04"
_CLUTTER = re.compile(r"\..*|__MACOSX|Your archive\.html")
_MEDIA = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg|ico|mp[34]|m4[av]|mov|webm|woff2?|ttf|css)$")
_PAGE = re.compile(r"\.html?$")


def gather(path: str | os.PathLike[str]) -> list[Input]:
    """The inputs at a path, in order of name. Raises InputError if it cannot be opened."""
    if isinstance(path, Upload):
        return opened_up(path.as_input())
    if str(path) == STANDARD_INPUT:
        return opened_up(Pipe("standard input", sys.stdin.buffer))
    if not Path(path).is_dir():
        if _is_open_database(Path(path)):
            raise InputError(
                f"{path} is a database in use; to copy a workspace, see citeworthy backup"
            )
        return opened_up(Input.of_file(Path(path)))
    files = (Input.of_file(file, found=True) for file in files_under(Path(path)))
    return [each for file in files for each in opened_up(file)]


def files_under(folder: Path) -> Iterator[Path]:
    """The files that may hold text, at any depth."""
    try:
        entries = [folder / name for name in wanted_names(each.name for each in folder.iterdir())]
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    for entry in entries:
        if entry.is_file() and not _is_open_database(entry):
            yield entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from files_under(entry)


def _is_open_database(path: Path) -> bool:
    """Merely reading one of its files would drop this process's locks on it."""
    base = re.sub(r"-(wal|shm|follow|rebuild)$", "", os.path.realpath(path))
    return os.path.exists(f"{base}-shm")  # noqa: PTH110 (Path.exists raises for too long a name)


def wanted_names(names: Iterable[str]) -> list[str]:
    """The names that may hold text, with part2 before part10."""
    texts = list(filter(_is_wanted, names))
    # A browser saves the frames and scripts of page.html in page_files.
    parts = {_PAGE.sub("_files", name) for name in texts if _PAGE.search(name)}
    return sorted(
        (name for name in texts if name not in parts and name.rpartition("/")[0] not in parts),
        key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(20), name),
    )


def _is_wanted(name: str) -> bool:
    is_clutter = any(map(_CLUTTER.fullmatch, PurePosixPath(name).parts))
    return not is_clutter and not _MEDIA.search(name.lower())


def opened_up(source: Input) -> list[Input]:
    """An archive's members, or else the input itself. An archive within one is not opened."""
    try:
        return _members(source)
    except InputError as error:
        if not source.found:
            raise
        return [_unreadable(source, str(error))]


def _members(source: Input) -> list[Input]:
    head = source.head()
    if head[257:262] == b"ustar" and b"\0" in head[:257]:
        return _tar_members(source)
    if not head.startswith(_ZIP):
        return [source]
    try:
        archive = zipfile.ZipFile(file := _seekable(source))
    except (zipfile.BadZipFile, DamageError):
        raise InputError(
            f"{source.name}: the zip archive is cut off or damaged, and without the index at its "
            "end none of it can be read; download or copy it again"
        ) from None
    names = wanted_names(each.filename for each in archive.infolist() if not each.is_dir())
    if swells(file.seek(0, os.SEEK_END), sum(archive.getinfo(name).file_size for name in names)):
        raise InputError(f"{source.name}: {too_swollen()}")
    if "xl/workbook.xml" in names:
        return _sheets(source, file)
    # Other office documents are zip files too.
    if "[Content_Types].xml" in names:
        return [source]
    return _inputs(source, {name: partial(archive.open, name) for name in names})


def _inputs(source: Input, openers: _Openers, *, found: bool = True) -> list[Input]:
    by_path = {PurePosixPath(name): opener for name, opener in openers.items()}

    def member(path: PurePosixPath) -> Input:
        # This holds on to `source`, and so keeps its open and temporary files.
        def beside(name: str) -> Input | None:
            return member(path.with_name(name)) if path.with_name(name) in by_path else None

        name, origin = f"{source.name}/{path}", source.origin and f"{source.origin}/{path}"
        return Input(name, by_path[path], source.saved, found=found, origin=origin, beside=beside)

    return list(map(member, by_path))


def _tar_members(source: Input) -> list[Input]:
    """A compressed tar file cannot be read out of order, so its text is copied once."""
    folder, name, damage = _scratch_folder(source), "its start", []
    saved: dict[str, Path] = {}
    source.last_pass()
    try:
        with source.open() as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for number, each in enumerate(tar):
                name = each.name.encode(errors="replace").decode()
                is_text = each.isfile() and not each.issparse() and _is_wanted(name)
                if is_text and (content := tar.extractfile(each)):
                    with (folder / str(number)).open("wb") as copy:
                        shutil.copyfileobj(content, copy)
                    saved[name] = folder / str(number)
            # tarfile takes a header that is cut off for the end of the archive.
            if tar.fileobj.tell() < tar.offset + tarfile.BLOCKSIZE:
                raise tarfile.ReadError
    except (tarfile.TarError, DamageError) as error:
        cause = error if isinstance(error, DamageError) else "the archive is cut off or damaged"
        damage = [_unreadable(source, f"the rest of {source.name}: {cause}, at {name}")]
    openers = {name: partial(_open, saved[name]) for name in wanted_names(saved)}
    return [*_inputs(source, openers), *damage]


def _sheets(source: Input, file: IO[bytes]) -> list[Input]:
    """Of several sheets, those that hold no records are passed over, as in a folder."""
    # Imported late: it takes a while to load.
    from citeworthy.formats.workbooks import save_sheets

    sheets = save_sheets(source.name, file, _scratch_folder(source))
    openers = {f"{title}.csv": partial(_open, path) for title, path in sheets.items()}
    return _inputs(source, openers, found=source.found or len(sheets) > 1)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _scratch_folder(owner: Input) -> Path:
    folder = mkdtemp(prefix="citeworthy-")
    weakref.finalize(owner, shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _unreadable(source: Input, cause: str) -> Input:
    """Stands for what cannot be had, so that it is reported in its turn and costs only itself."""

    def refuse() -> IO[bytes]:
        raise InputError(cause)

    return Input(source.name, refuse, source.saved, found=True)


def _seekable(source: Input) -> IO[bytes]:
    """A zip file has its index at the end, so one from a pipe is copied first."""
    file = source.opener()
    weakref.finalize(source, file.close)
    if file.seekable() and file.read(len(_ZIP)) == _ZIP:
        return file
    copy = scratch_file(source)
    source.last_pass()
    with source.open() as stream:
        shutil.copyfileobj(stream, copy)
    return copy
