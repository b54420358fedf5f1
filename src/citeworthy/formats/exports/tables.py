"""Lists for programs to read: CSV, JSON Lines and CSL-JSON."""

import csv
import io
import re
from datetime import date, datetime

import msgspec

from citeworthy.formats.exports.authors import Author
from citeworthy.formats.exports.citations import Item, Listing, accessed_on, once_each

# Where the separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*+[-=+@])""")
# CSL reads these tags in any field as formatting, and has no way to escape them.
_CSL_TAG = re.compile(r"<(?=/?(?:b|i|sc|sub|sup|span)\b)")
_CSL_TYPES = {"news": "article-newspaper", "page": "webpage", "post": "post"}


class Row(msgspec.Struct):
    """An item as flat fields."""

    target: str
    target_name: str
    document: str
    grade: str
    score: float | None
    judged: datetime | None
    title: str
    url: str
    author: str
    source: str
    published: datetime | None
    lang: str
    passage: str
    reasons: tuple[str, ...]
    date: str
    agency: str
    archive_url: str
    warning: str


def row(item: Item) -> Row:
    """The fields that CSV, JSON Lines and webhooks share."""
    citation = item.citation
    return Row(
        target=item.target.id,
        target_name=item.target.name,
        document=citation.document,
        grade=item.grade,
        score=None if item.score is None else round(item.score, 4),
        judged=item.judged,
        title=citation.title,
        url=citation.url,
        author="; ".join(map(str, citation.authors)),
        source=citation.site,
        published=citation.published,
        lang=citation.lang,
        passage=citation.passage,
        reasons=item.reasons,
        date=citation.date,
        agency=citation.agency,
        archive_url=citation.archive_url,
        warning=item.warning,
    )


def json_lines(listing: Listing) -> str:
    """An object for each item."""
    return msgspec.json.Encoder().encode_lines(map(row, listing.flattened().items)).decode()


def spreadsheet(listing: Listing) -> str:
    """A row for each item. An apostrophe goes before whatever would be taken for a formula."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(Row.__struct_fields__)
    for item in listing.flattened().items:
        fields = msgspec.to_builtins(row(item)) | {"reasons": "; ".join(item.reasons)}
        writer.writerow(_FORMULA.sub("'", v) if isinstance(v, str) else v for v in fields.values())
    text = out.getvalue()
    # Excel reads UTF-8 as such only after a byte order mark.
    return text if text.isascii() else "\ufeff" + text


def csl_json(listing: Listing) -> str:
    """An array for Zotero, Pandoc and other users of the Citation Style Language."""
    items = [_csl_item(item) for item in once_each(listing.flattened().items)]
    return _CSL_TAG.sub("<\u200b", msgspec.json.format(msgspec.json.encode(items)).decode()) + "\n"


def _csl_item(item: Item) -> dict[str, object]:
    citation = item.citation
    fields = {
        "id": citation.document,
        "type": _CSL_TYPES[citation.kind],
        "title": citation.title,
        "author": [_csl_name(author) for author in citation.authors],
        "container-title": citation.site,
        # CSL has no variable for an agency.
        "publisher": citation.agency,
        "source": citation.via,
        "issued": _csl_date(citation.day),
        "accessed": citation.url and item.judged and _csl_date(accessed_on(citation, item.judged)),
        "archive_location": citation.archive_url,
        "URL": citation.url,
        "language": citation.lang,
        "abstract": citation.passage,
        "note": item.warning,
    }
    return {name: value for name, value in fields.items() if value}


def _csl_name(author: Author) -> dict[str, str]:
    parts = {"family": author.last, "given": author.first, "suffix": author.suffix}
    return {k: v for k, v in parts.items() if v} if author.first else {"literal": author.last}


def _csl_date(day: date | None) -> dict[str, list[list[int]]] | None:
    return {"date-parts": [[day.year, day.month, day.day]]} if day else None
