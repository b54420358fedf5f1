"""References for Wikipedia and other wikis with its `cite news` and `cite web` templates."""

import re
from datetime import datetime

from citeworthy.formats.exports.citations import Citation, Listing, accessed_on, written_date
from citeworthy.model.clock import wall_clock
from citeworthy.model.publishing import DateStyle

# Templates, links, tags, entities, italics, signatures, switches such as __TOC__, bare links,
# and the double brackets that make a citation template skip its checks.
_MARKUP = re.compile(
    r"[\[\]{}|<>]|&(?=#?\w+;)|'(?=')|~(?=~)|_(?=_)|(?<=[A-Za-z]):(?=\S)|^[*#:;=]|=$|^\((?=\()"
)
_ENTITY_START = re.compile(r"&(?=#?\w+;)")
_DATE_STYLE = re.compile(r"\{\{\s*(?:use[ _]?)?(dmy|mdy)(?:[ _]?dates)?\s*[|}]", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def date_style_of(page: str) -> DateStyle:
    """The style that a page declares with {{Use dmy dates}} or {{Use mdy dates}}, or else ISO."""
    found = _DATE_STYLE.search(_COMMENT.sub("", page))
    return "iso" if not found else "dmy" if found[1].lower() == "dmy" else "mdy"


def wikitext(listing: Listing) -> str:
    """A section for each target, with each headline followed by its reference."""
    lines = []
    for name, items in listing.flattened().by_target():
        lines.append(f"== {wiki_text(name)} ==")
        for item in items:
            note = reference(item.citation, item.dates, item.judged)
            warning = f" '''{wiki_text(item.warning)}'''" if item.warning else ""
            lines.append(f"* {wiki_text(item.citation.title)}{note}{warning}")
        lines.append("")
    return "\n".join(lines)


def reference(
    citation: Citation, dates: DateStyle = "iso", accessed: datetime | None = None
) -> str:
    """A `<ref>` to paste. The templates want an access date and an archive only beside a link."""
    # `cite web` is an error without a link.
    is_news = citation.kind == "news" or not citation.url
    parameters = {
        **_authors(citation),
        "date": written_date(citation.day, dates),
        "title": wiki_text(citation.title),
        "url": wiki_address(citation.url),
        "work" if is_news else "website": wiki_text(citation.site),
        "agency": wiki_text(citation.agency),
        "via": wiki_text(citation.via),
        "language": citation.lang,
    }
    if citation.url:
        day = accessed_on(citation, accessed or wall_clock.utc())
        parameters["access-date"] = written_date(day, dates)
    if citation.url and citation.archive_url and citation.archive_day:
        parameters["archive-url"] = wiki_address(citation.archive_url)
        parameters["archive-date"] = written_date(citation.archive_day, dates)
        # Without this, the templates take the original for dead.
        parameters["url-status"] = "live"
    filled = "".join(f" |{name}={value}" for name, value in parameters.items() if value)
    return f"<ref>{{{{cite {'news' if is_news else 'web'}{filled}}}}}</ref>"


def _authors(citation: Citation) -> dict[str, str]:
    parameters = {}
    for number, author in enumerate(citation.authors, 1):
        n = number if len(citation.authors) > 1 else ""
        if author.first:
            parameters[f"last{n}"] = wiki_text(author.last)
            parameters[f"first{n}"] = wiki_text(f"{author.first} {author.suffix}".strip())
        else:
            parameters[f"author{n}"] = wiki_text(author.last)
    return parameters


def wiki_address(url: str) -> str:
    """A citation's address, in which a wiki would otherwise decode entities."""
    return _ENTITY_START.sub("&amp;", url)


def wiki_text(text: str) -> str:
    """One line of text that a wiki shows as it is."""
    """Text that a wiki shows as it is."""
    return _MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", text)
