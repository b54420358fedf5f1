"""A citation's fields as the editor reads and corrects them: one line of text each."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import Any

from msgspec.structs import replace

from citeworthy.formats.exports.authors import typed_authors
from citeworthy.formats.exports.citations import (
    LANGUAGE_CODE,
    Citation,
    link,
    one_line,
    written_date,
)
from citeworthy.model.errors import InputError
from citeworthy.text.dates import parse_local_time

LONGEST_FIELD = 4_000

_ATTRIBUTES = {
    **{"title": "title", "authors": "authors", "date": "day", "publication": "site"},
    **{"agency": "agency", "language": "lang", "url": "url", "via": "via", "kind": "kind"},
    **{"archive_url": "archive_url", "archive_date": "archive_day"},
}
_WAYBACK_DAY = re.compile(r"/(\d{8})\d{0,6}[a-z_]*/https?:")


def fields_of(citation: Citation) -> dict[str, str]:
    """Every field that can be corrected, in the form that `corrected` reads."""
    fields = {field: getattr(citation, attribute) for field, attribute in _ATTRIBUTES.items()}
    return fields | {
        "authors": "; ".join(author.typed for author in citation.authors),
        "date": citation.date,
        "archive_date": written_date(citation.archive_day),
    }


def corrected(citation: Citation, corrections: Mapping[str, str]) -> Citation:
    """The citation with some fields replaced; "" empties one. Raises InputError."""
    changes = {_attribute(field): _value(field, text) for field, text in corrections.items()}
    if "day" in changes and changes["day"] != citation.day:
        changes["published"] = changes["day"] and datetime.combine(changes["day"], time(), UTC)
        if citation.kind == "page" and changes["day"]:
            changes.setdefault("kind", "news")
    if "url" in changes:
        changes.setdefault("via", "")
    if "archive_url" in changes and not changes.get("archive_day"):
        changes["archive_day"] = _day_archived(changes["archive_url"])
    return replace(citation, **changes)


def _attribute(field: str) -> str:
    if field not in _ATTRIBUTES:
        raise InputError(f"a reference has no field {field!r}; it has {', '.join(_ATTRIBUTES)}")
    return _ATTRIBUTES[field]


def _value(field: str, text: str) -> Any:
    if len(text) > LONGEST_FIELD:
        raise InputError(f"the {field} has over {LONGEST_FIELD:,} characters")
    text = one_line(text)
    if field == "authors":
        return typed_authors(text)
    if field.endswith("date"):
        try:
            return parse_local_time(text).date() if text else None
        except ValueError:
            raise InputError(f"write the {field} like 2025-03-11, not {text!r}") from None
    if field.endswith("url") and text and not link(text):
        raise InputError(f"the {field} must be a web address, not {text!r}")
    if field == "language" and text and not LANGUAGE_CODE.fullmatch(text):
        raise InputError(f"the language must be a code such as en or pt-BR, not {text!r}")
    if field == "kind" and text not in ("news", "page", "post"):
        raise InputError(f"the kind must be news, page or post, not {text!r}")
    if field == "title" and not text:
        raise InputError("a reference needs a title")
    return link(text) if field.endswith("url") else text


def _day_archived(url: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(found[1]) if (found := _WAYBACK_DAY.search(url)) else None
    return None
