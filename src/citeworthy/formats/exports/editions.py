"""An edition as a file, through a Jinja template that the editor may replace.

A template runs in a sandbox and is given plain lists and dicts. Every text in them is escaped for
the format beforehand, so nothing that a template does lets a document's words become markup.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime
from functools import cache
from importlib.resources import files
from pathlib import PurePath
from typing import TYPE_CHECKING, Any
from uuid import NAMESPACE_URL, uuid5

from markupsafe import Markup, escape
from msgspec import Struct

from citeworthy.formats.exports import markup, wikitext
from citeworthy.formats.exports.citations import Citation, one_line, written_date
from citeworthy.model.errors import InputError
from citeworthy.model.publishing import DateStyle

if TYPE_CHECKING:
    from jinja2.sandbox import SandboxedEnvironment

LONGEST_TEMPLATE = 200_000
_LONGEST_OUTPUT = 20_000_000
# The templates put double marks around what they quote.
_NESTED = str.maketrans("“”", "‘’")
_UNESCAPING = ("striptags", "unescape")


class IssueItem(Struct, frozen=True):
    """One item. Each citation's `passage` is what is quoted from it."""

    headline: str
    section: str
    note: str
    lead: Citation
    posts: Sequence[Citation]
    coverage: Sequence[Citation]


class Issue(Struct, frozen=True):
    """An edition as a template needs it."""

    title: str
    intro: str
    number: int | None
    day: date
    updated: datetime
    items: Sequence[IssueItem]
    dates: DateStyle


class EditionFormat(Struct, frozen=True):
    """How a format writes a text, an address and a reference."""

    name: str
    label: str
    media_type: str
    ending: str
    text: Callable[[str], str]
    address: Callable[[str], str]
    reference: Callable[[Citation, DateStyle], str]


def _html_reference(citation: Citation, dates: DateStyle) -> str:
    return Markup(markup.html_reference(citation, dates))


def _plain_reference(citation: Citation, dates: DateStyle) -> str:
    return " ".join(filter(None, (f"{citation.title} ({citation.byline_in(dates)})", citation.url)))


def _xml_reference(citation: Citation, dates: DateStyle) -> str:
    return escape(_plain_reference(citation, dates))


_MARKDOWN = (markup.markdown_text, markup.markdown_address, markup.markdown_reference)
_WIKITEXT = (wikitext.wiki_text, wikitext.wiki_address, wikitext.reference)
_ALL = (
    EditionFormat("markdown", "Markdown", "text/markdown", ".md", *_MARKDOWN),
    EditionFormat("html", "HTML", "text/html", ".html", escape, escape, _html_reference),
    EditionFormat(
        "front-page", "Front page", "text/html", ".html", escape, escape, _html_reference
    ),
    EditionFormat("wikitext", "Wikitext", "text/plain", ".wiki", *_WIKITEXT),
    EditionFormat("mail", "Mail", "message/rfc822", ".eml", str, str, _plain_reference),
    EditionFormat("atom", "Atom", "application/atom+xml", ".atom", escape, escape, _xml_reference),
)
EDITION_FORMATS = {each.name: each for each in _ALL}
_BY_ENDING = {each.ending[1:]: each for each in reversed(_ALL)} | {"xml": EDITION_FORMATS["atom"]}


def edition_format(name: str) -> EditionFormat:
    """The format with this name or file ending. Raises InputError."""
    if found := (EDITION_FORMATS | _BY_ENDING).get(name.lower()):
        return found
    raise InputError(f"an edition has no format {name!r}; choose {', '.join(EDITION_FORMATS)}")


def edition_format_for(file: PurePath | None) -> EditionFormat:
    """The format that a file's ending stands for, or else Markdown."""
    return _BY_ENDING.get(file.suffix[1:].lower() if file else "", EDITION_FORMATS["markdown"])


def built_in_template(format: EditionFormat) -> str:
    """The template that a format has until the editor replaces it. Mail's is its plain text."""
    return (files(__package__) / "templates" / f"{format.name}.jinja").read_text("utf-8")


def write_edition(issue: Issue, format: EditionFormat, templates: Mapping[str, str]) -> bytes:
    """The file. `templates` are the editor's, by format. Raises InputError for a faulty one."""
    text = _render(issue, format, templates)
    if format.name != "mail":
        return text.encode(errors="replace")
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    # A mail reader would decode "=?...?=" in a header into any characters at all.
    message["Subject"] = one_line(issue.title).replace("=?", "= ?")
    message["Date"] = format_datetime(issue.updated)
    # This makes mail programs open it as a draft.
    message["X-Unsent"] = "1"
    message.set_content(text)
    message.add_alternative(_render(issue, EDITION_FORMATS["html"], templates), subtype="html")
    return bytes(message)


def _render(issue: Issue, format: EditionFormat, templates: Mapping[str, str]) -> str:
    # Imported late: most commands need no Jinja.
    from jinja2 import TemplateSyntaxError

    source = templates[format.name] if format.name in templates else built_in_template(format)
    if len(source) > LONGEST_TEMPLATE:
        raise InputError(f"a template may have {LONGEST_TEMPLATE:,} characters at most")
    values, pieces, size = _values(issue, format), [], 0
    try:
        for piece in _sandbox().from_string(source).generate(values):
            pieces.append(piece)
            if (size := size + len(piece)) > _LONGEST_OUTPUT:
                raise OverflowError(f"it writes over {_LONGEST_OUTPUT:,} characters")
    except TemplateSyntaxError as error:
        raise InputError(f"the template, line {error.lineno}: {error.message}") from None
    except Exception as error:
        # A template is a program, and can fail in any way that an expression can.
        raise InputError(f"the template{_line_of(error)}: {error}") from None
    return "".join(pieces).strip() + "\n"


def _line_of(error: Exception) -> str:
    line, trace = "", error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == "<template>":
            line = f", line {trace.tb_lineno}"
        trace = trace.tb_next
    return line


@cache
def _sandbox() -> "SandboxedEnvironment":
    from jinja2 import DictLoader, StrictUndefined
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    class Sandbox(ImmutableSandboxedEnvironment):
        intercepted_binops = frozenset(("*", "**"))

        def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
            sizes = [len(v) if isinstance(v, Sequence) else abs(v) for v in (left, right)]
            if (operator == "**" and sizes[1] > 64) or sizes[0] * sizes[1] > _LONGEST_OUTPUT:
                raise OverflowError(f"the result of {operator} is too large")
            return super().call_binop(context, operator, left, right)

        def getattr(self, obj: Any, attribute: str) -> Any:
            # Otherwise `section.items` would be the method of a dict.
            if isinstance(obj, dict) and attribute in obj:
                return obj[attribute]
            return super().getattr(obj, attribute)

        def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
            return attr not in _UNESCAPING and super().is_safe_attribute(obj, attr, value)

    sandbox = Sandbox(
        loader=DictLoader({}), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    del sandbox.filters["striptags"]
    return sandbox


def _values(issue: Issue, format: EditionFormat) -> dict[str, object]:
    def line(text: str) -> str:
        return format.text(one_line(text))

    def paragraphs(text: str) -> list[str]:
        parts = "\n".join(each.strip() for each in text.splitlines()).split("\n\n")
        return [line(part) for part in parts if one_line(part)]

    def source(citation: Citation) -> dict[str, object]:
        return {
            "title": line(citation.title),
            "url": format.address(citation.url),
            "author": line(citation.author),
            "site": line(citation.site),
            "date": line(written_date(citation.day, issue.dates)),
            "byline": line(citation.byline_in(issue.dates)),
            "lang": line(citation.lang),
            "quote": line(citation.passage.translate(_NESTED)),
            "reference": format.reference(citation, issue.dates),
        }

    items: list[dict[str, object]] = []
    sections: dict[str, list[dict[str, object]]] = {}
    for item in issue.items:
        # A story's headline leads to its article, even if only posts on it were read.
        first = item.coverage[0] if item.coverage and item.lead.kind == "post" else item.lead
        items.append(
            {
                "id": _urn(item.lead.document),
                "headline": line(item.headline),
                "url": format.address(first.url),
                "note": paragraphs(item.note),
                "summary": line(item.lead.passage.translate(_NESTED)),
                "updated": item.lead.seen.isoformat(timespec="seconds"),
                "lead": source(item.lead),
                "posts": [source(each) for each in item.posts],
                "coverage": [source(each) for each in item.coverage],
            }
        )
        sections.setdefault(item.section, []).append(items[-1])
    return {
        "id": _urn(issue.title),
        "title": line(issue.title),
        "intro": paragraphs(issue.intro),
        "number": issue.number,
        "date": line(written_date(issue.day, issue.dates)),
        "updated": issue.updated.isoformat(timespec="seconds"),
        "items": items,
        "sections": [{"name": line(name), "items": its} for name, its in sections.items()],
    }


def _urn(name: str) -> str:
    return uuid5(NAMESPACE_URL, f"citeworthy:edition {name}").urn
