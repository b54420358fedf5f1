"""Writing a command's result to a file or to standard output."""

import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec

from citeworthy import InputError
from citeworthy.formats.atomic_write import save


def write_lines(values: Iterable[object], out: Path | None, inputs: Iterable[Path]) -> None:
    """Write JSON Lines."""
    write_bytes((msgspec.json.encode(value) + b"\n" for value in values), out, inputs)


def write_bytes(lines: Iterable[bytes], out: Path | None, inputs: Iterable[Path] = ()) -> None:
    """Write to `out` or standard output. An earlier file is replaced only by a whole new one."""
    # /dev/stdout may lead to a file that the shell is adding to.
    if out is None or str(out) in ("-", "/dev/stdout"):
        sys.stdout.buffer.writelines(lines)
        return
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is one of the inputs; choose another file for --out")
    if not out.exists() or out.resolve().is_file():
        save(out, lines)
        return
    # A device or pipe can be written to but not replaced.
    try:
        with out.open("wb") as file:
            file.writelines(lines)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from None
