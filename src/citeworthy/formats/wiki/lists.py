"""An editor's list of articles."""

import re
from collections.abc import Iterator
from pathlib import Path

from citeworthy.formats.lines import NOT_UTF8, has_bad_bytes, read_lines
from citeworthy.formats.reading import Reading
from citeworthy.formats.rows import table_file
from citeworthy.formats.streams import Input
from citeworthy.model.errors import InputError, refuse

_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_HEADINGS = ("name", "title", "article", "page", "url")


def read_titles(path: Path) -> list[tuple[int, str]]:
    """The numbered titles or addresses: one on each line, or a table's column `name` or `url`."""
    source = Input.of_file(path)
    table = table_file(source, Reading())
    if table and "targets" in table.holds:
        rows = table.read()
        entries = [(line, t.url if ".wikipedia.org/" in t.url else t.name) for line, t in rows]
    else:
        entries = list(_lines(source))
        if entries and entries[0][1].lower() in _HEADINGS:
            del entries[0]
    entries = [(line, entry) for line, entry in entries if not entry.startswith("#")]
    if not entries:
        raise InputError(f"{path} lists no titles")
    return entries


def _lines(source: Input) -> Iterator[tuple[int, str]]:
    for number, line in read_lines(source, refuse):
        if has_bad_bytes(line) or "\0" in line:
            raise InputError(f"{source.name}, line {number}: {NOT_UTF8}")
        entry = line.strip().rstrip(",;").strip()
        if quoted := _QUOTED_CELL.fullmatch(entry):
            entry = quoted[1].replace('""', '"')
        if entry:
            yield number, entry
