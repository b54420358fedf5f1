"""From what the user names to single inputs: folders, zip and tar archives, standard input."""

import os
import re
import shutil
import sys
import tarfile
import weakref
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any

from citeworthy.formats.streams import (
    HEAD,
    DamageError,
    Input,
    Pipe,
    UpToDamage,
    cut_off,
    scratch_file,
    swells,
    too_swollen,
)
from citeworthy.model.errors import InputError

STANDARD_INPUT = "-"

_ZIP = b"PK\x03\x04"
_CLUTTER = re.compile(r"\..*|__MACOSX|Your archive\.html")
_MEDIA = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg|ico|mp[34]|m4[av]|mov|webm|woff2?|ttf|css)$")
_PAGE = re.compile(r"\.html?$")


def gather(path: str | os.PathLike[str]) -> list[Input]:
    """The inputs at a path, in order of name. Raises InputError if it cannot be opened."""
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
    is_tar = head[257:262] == b"ustar" and b"\0" in head[:257]
    # Office documents are zip files too.
    if not is_tar and (not head.startswith(_ZIP) or b"[Content_Types].xml" in head):
        return [source]
    try:
        file, damage, cut_member = _tar_as_zip(source) if is_tar else (_seekable(source), "", "")
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, DamageError):
        raise InputError(
            f"{source.name}: the zip archive is cut off or damaged, and without the index at its "
            "end none of it can be read; download or copy it again"
        ) from None
    names = wanted_names(each.filename for each in archive.infolist() if not each.is_dir())
    if swells(file.seek(0, os.SEEK_END), sum(archive.getinfo(name).file_size for name in names)):
        raise InputError(f"{source.name}: {too_swollen()}")
    by_path = {PurePosixPath(name): name for name in names}

    def member(path: PurePosixPath) -> Input:
        # This holds on to `source`, and so keeps the archive open.
        def beside(name: str) -> Input | None:
            return member(path.with_name(name)) if path.with_name(name) in by_path else None

        def opener() -> IO[bytes]:
            content = archive.open(by_path[path])
            return cut_off(content) if by_path[path] == cut_member else content

        return Input(f"{source.name}/{path}", opener, source.saved, found=True, beside=beside)

    rest = [_unreadable(source, f"the rest of {source.name}: {damage}")] if damage else []
    return [*map(member, by_path), *rest]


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


def _tar_as_zip(source: Input) -> tuple[IO[bytes], str, str]:
    """A compressed tar file cannot be read out of order, so its text is copied once.

    Also tells of any damage, and names the member that this cut short.
    """
    copy, name, cut_member, is_whole = scratch_file(source), "", "", False
    source.last_pass()
    with source.open() as opened, zipfile.ZipFile(copy, "w") as archive:
        stream = UpToDamage(opened)
        with suppress(tarfile.TarError), tarfile.open(fileobj=stream, mode="r|") as tar:
            for each in tar:
                name = each.name.encode(errors="replace").decode()
                if each.isfile() and not each.issparse() and _is_wanted(name):
                    with archive.open(name, "w", force_zip64=True) as member:
                        cut_member = name if _copy(tar.fileobj, member, each.size) else ""
            # tarfile takes a header that is cut off for the end of the archive.
            is_whole = stream.count >= tar.offset + tarfile.BLOCKSIZE
    damage = f"{stream.damage or 'the archive is cut off or damaged'}, at {name or 'its start'}"
    return copy, "" if is_whole else damage, cut_member


def _copy(stream: Any, member: IO[bytes], size: int) -> int:
    """Tells how many bytes were missing. tarfile's own reader would drop those before a break."""
    while size and (data := stream.read(min(size, HEAD))):
        size -= member.write(data)
    return size
