"""The formats that documents can be exported in."""

from collections.abc import Callable
from pathlib import PurePath

from msgspec import Struct

from citeworthy.formats.exports import atom, markup, tables, wikitext
from citeworthy.formats.exports.citations import Citation, Listing
from citeworthy.formats.exports.wikitext import date_style_of
from citeworthy.model.errors import InputError
from citeworthy.model.publishing import DateStyle

__all__ = ["FORMATS", "Format", "date_style_of", "format_for", "format_named"]


class Format(Struct, frozen=True):
    """How to write a list, and for some formats a single reference."""

    name: str
    label: str
    media_type: str
    ending: str
    write: Callable[[Listing], str]
    write_one: Callable[[Citation, DateStyle], str] | None = None


_ALL = (
    Format(
        "markdown", "Markdown", "text/markdown", ".md", markup.markdown, markup.markdown_reference
    ),
    Format("html", "HTML", "text/html", ".html", markup.html, markup.html_reference),
    Format(
        "wikitext",
        "Wikipedia references",
        "text/plain",
        ".wiki",
        wikitext.wikitext,
        wikitext.reference,
    ),
    Format(
        "csl-json", "CSL-JSON", "application/vnd.citationstyles.csl+json", ".json", tables.csl_json
    ),
    Format("csv", "CSV", "text/csv", ".csv", tables.spreadsheet),
    Format("jsonl", "JSON Lines", "application/x-ndjson", ".jsonl", tables.json_lines),
    Format("atom", "Atom feed", "application/atom+xml", ".atom", atom.atom),
)
FORMATS = {each.name: each for each in _ALL}

_OTHER_NAMES = {each.ending[1:]: each for each in _ALL} | {
    "htm": FORMATS["html"],
    "wikipedia": FORMATS["wikitext"],
    "csl": FORMATS["csl-json"],
    "xml": FORMATS["atom"],
}


def format_named(name: str) -> Format:
    """The format with this name or file ending. Raises InputError."""
    if found := (FORMATS | _OTHER_NAMES).get(name.lower()):
        return found
    raise InputError(f"there is no format {name!r}; choose one of {', '.join(FORMATS)}")


def format_for(file: PurePath | None) -> Format:
    """The format that a file's ending stands for, or else Markdown."""
    ending = file.suffix[1:].lower() if file else ""
    return (FORMATS | _OTHER_NAMES).get(ending, FORMATS["markdown"])
