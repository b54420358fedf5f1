"""Writing a command's result to a file or to standard output."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec

from citeworthy import InputError


def write_lines(values: Iterable[object], out: Path | None, inputs: Iterable[Path]) -> None:
    """Write JSON Lines."""
    write_bytes((msgspec.json.encode(value) + b"\n" for value in values), out, inputs)


def write_bytes(lines: Iterable[bytes], out: Path | None, inputs: Iterable[Path] = ()) -> None:
    """Write to `out` or standard output. An earlier file is replaced only by a whole new one."""
    if out is None or str(out) == "-":
        sys.stdout.buffer.writelines(lines)
        return
    # A device or pipe, such as /dev/stdout, can be written to but not replaced.
    real = out.resolve()
    in_place = out.exists() and not real.is_file()
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is one of the inputs; choose another file for --out")
    draft = out if in_place else real.with_name(f".{real.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.writelines(lines)
        if not in_place:
            draft.replace(real)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from None
    finally:
        if not in_place and draft.exists():
            draft.unlink()
