"""The titles and addresses of wiki pages."""

import html
import re
import unicodedata
from urllib.parse import parse_qs, quote, unquote, urlsplit

from citeworthy.model.errors import InputError
from citeworthy.text.folding import fold

_QUALIFIER = re.compile(r"(?<=\S)\s+\([^()]*\)$")
_WIKIPEDIA_HOST = re.compile(r"([a-z-]+)(?:\.m)?\.wikipedia\.org")
_EDITION = re.compile(r"[a-z]{2,12}(?:-[a-z]{1,12}){0,2}")
_FORBIDDEN = re.compile(r"[|<>\[\]{}\0-\x1f\ud800-\udfff]")
_LONGEST_BYTES = 255


def normal_title(written: str) -> str:
    """The title that a link leads to: "ada_Lovelace#Work" gives "Ada Lovelace"."""
    page = html.unescape(unquote(written)).partition("#")[0]
    title = " ".join(unicodedata.normalize("NFC", page).replace("_", " ").split()).lstrip(": ")
    # MediaWiki leaves ß and Georgian letters as they are.
    first = title[:1].title()
    return first + title[1:] if len(first) == 1 else title


def unqualified(title: str) -> str:
    """The name in a title: "Mercury (planet)" gives "Mercury"."""
    return _QUALIFIER.sub("", title)


def entity_name(title: str) -> str:
    """The name in a title, unless that is a mere letter or sign, as in "? (film)"."""
    return unqualified(title) if len(fold(unqualified(title))) > 1 else title


def edition(language: str) -> str:
    """A language edition's code, checked, since it becomes part of an address."""
    code = language.strip().lower().replace("_", "-")
    if not _EDITION.fullmatch(code):
        raise InputError(f"{language!r} is not the code of a Wikipedia edition, such as en or de")
    return code


def is_address(given: str) -> bool:
    """Whether the editor means a web address and not a file or a title."""
    return bool(re.match(r"(?i)https?://|[a-z.-]+\.wikipedia\.org/", given))


def page_named(name: str) -> tuple[str, str | None]:
    """The title that an editor means, and the edition if they gave an article's address."""
    written, language = name.strip(), None
    if is_address(written):
        written, language = _in_address(written)
    elif "#" in written:
        raise InputError(f"no title on Wikipedia holds a #: give the title of the page on {name!r}")
    if _FORBIDDEN.search(written) or not 0 < len(normal_title(written).encode()) <= _LONGEST_BYTES:
        raise InputError(f"{name[:300]!r} cannot be the title of a page on Wikipedia")
    return normal_title(written), language


def page_address(articles: str, title: str) -> str:
    """The address of a page, given what the addresses of its wiki's articles start with."""
    return articles + quote(title.replace(" ", "_"), safe="/:,()!*;@$")


def _in_address(address: str) -> tuple[str, str]:
    try:
        parts = urlsplit(address if "://" in address else f"https://{address}")
    except ValueError:
        parts = urlsplit("")
    host = _WIKIPEDIA_HOST.fullmatch(parts.hostname or "")
    title = parse_qs(parts.query).get("title", [parts.path[1:].partition("/")[2]])[0]
    if host is None or not title:
        raise InputError(f"{address!r} is not the address of an article on Wikipedia")
    return unquote(title), "en" if host[1] == "www" else host[1]
