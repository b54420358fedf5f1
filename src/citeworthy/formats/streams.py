"""The bytes behind a file, a pipe or a member of an archive, decompressed as they are read."""

import gzip
import io
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import BadZipFile

from xopen import xopen

from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, OnProblem, Problem

HEAD = 65_536
LARGEST_WHOLE = 50_000_000
HIGHEST_RATIO = 1_000
ALWAYS_UNPACKED = 200_000_000


class DamageError(InputError):
    """Reading cannot go on, but what came before is good. The message does not name the file."""


class Input:
    """Something that can be read from its start more than once.

    It is `found` if it lay in a folder or an archive, and the user did not name it. Its `origin`
    tells it from other files in later imports; a pipe has none.
    """

    def __init__(
        self,
        name: str,
        opener: Callable[[], IO[bytes]],
        saved: datetime,
        *,
        found: bool = False,
        origin: str = "",
        beside: Callable[[str], "Input | None"] = lambda _: None,
    ) -> None:
        self.name = name
        self.saved = min(saved, wall_clock.utc())
        self.found = found
        self.origin = origin
        self.beside = beside
        self.opener = opener

    @classmethod
    def of_file(cls, path: Path, *, found: bool = False) -> "Input":
        """Raises InputError if there is no such file."""
        try:
            saved = datetime.fromtimestamp(int(path.stat().st_mtime), UTC)
            if not path.is_file():
                return Pipe(str(path), path.open("rb"))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None

        def beside(name: str) -> Input | None:
            other = path.with_name(name)
            return cls.of_file(other) if other.is_file() else None

        name, origin = str(path), str(path.resolve())
        return cls(name, lambda: path.open("rb"), saved, found=found, origin=origin, beside=beside)

    @property
    def base_name(self) -> str:
        """The name without its folders."""
        return PurePosixPath(self.name.replace("\\", "/")).name

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The content. Reading raises DamageError where it is cut off or swells past the limit."""
        try:
            packed = self.opener()
        except (OSError, BadZipFile, RuntimeError) as error:  # The last is for a zip's password.
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"cannot read {self.name}: {cause}") from None
        with packed, _unpacked(packed) as stream:
            yield stream

    def head(self) -> bytes:
        """The first bytes, or as many as come before any damage."""
        return self.whole(HEAD - 1, lambda _: None)

    def whole(self, limit: int, on_problem: OnProblem) -> bytes:
        """All the bytes before any damage, but at most one more than `limit`."""
        data = bytearray()
        try:
            with self.open() as stream:
                while len(data) <= limit and (more := stream.read1(HEAD)):
                    data += more
        except DamageError as error:
            on_problem(Problem(self.name, 0, str(error)))
        return bytes(data[: limit + 1])

    def last_pass(self) -> None:
        """Tells that the next reading is the last."""


@dataclass(frozen=True)
class Upload:
    """A file that was sent from elsewhere. It lies at `path`, but goes by its own `name`."""

    name: str
    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return self.name

    def as_input(self) -> Input:
        """Uploads of one name have one origin, wherever each was put."""
        kept = Input.of_file(self.path)
        return Input(self.name, kept.opener, kept.saved, origin=f"upload:{self.name}")


class Pipe(Input):
    """What has been read is kept in a temporary file, until the last pass begins."""

    def __init__(self, name: str, stream: IO[bytes]) -> None:
        now = wall_clock.utc().replace(microsecond=0)
        super().__init__(name, lambda: io.BufferedReader(_Reader(self.read_at)), now)
        self._stream: Any = stream
        self._kept = scratch_file(self)
        self._keeps = True

    def last_pass(self) -> None:
        self._keeps = False

    def read_at(self, position: int, size: int) -> bytes:
        """Some bytes from a position that is not beyond those read so far."""
        self._kept.seek(position)
        data = self._kept.read(size)
        if not data:
            data = self._stream.read1(size)
            if self._keeps:
                self._kept.write(data)
        return data


def scratch_file(owner: object) -> IO[bytes]:
    """A temporary file that lasts as long as its owner."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    weakref.finalize(owner, file.close)
    return file


def swells(packed: int, unpacked: int) -> bool:
    """Whether data has grown further than real text does."""
    return unpacked > max(ALWAYS_UNPACKED, HIGHEST_RATIO * packed)


def too_swollen() -> str:
    """The cause to give for data that `swells`."""
    return f"it unpacks to over {HIGHEST_RATIO:,} times its size, which is past the limit"


class _Reader(io.RawIOBase):
    """A stream over a function that gives up to so many bytes from a position."""

    def __init__(self, read_at: Callable[[int, int], bytes]) -> None:
        self._read_at = read_at
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read_at(self.count, len(buffer))
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


def _unpacked(packed: IO[bytes]) -> io.BufferedReader:
    counted = _Reader(lambda _, size: packed.read(size))

    @cache
    def stream() -> Any:
        buffered = io.BufferedReader(counted)
        # xopen's choice for gzip loses up to 256 KB of good text before a break.
        if buffered.peek(2).startswith(b"\x1f\x8b"):
            return gzip.GzipFile(fileobj=buffered)
        # The stream has no name, so xopen goes by the content and not by the ending.
        return xopen(buffered, "rb", threads=0)

    def read_at(position: int, size: int) -> bytes:
        try:
            data: bytes = stream().read1(size)
        except Exception as error:  # Each compression library has error classes of its own.
            raise DamageError(f"the file is cut off or damaged ({error})") from None
        if swells(counted.count, position):
            raise DamageError(f"{too_swollen()}; reading stopped here")
        return data

    return io.BufferedReader(_Reader(read_at), HEAD)
