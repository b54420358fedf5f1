"""References for Wikipedia and other wikis with its `cite news` and `cite web` templates."""

import re
from datetime import datetime

from citeworthy.formats.exports.citations import Citation, Listing
from citeworthy.model.clock import wall_clock

# Templates, links, tags, entities, italics, signatures, switches such as __TOC__, bare links,
# and the double brackets that make a citation template skip its checks.
_MARKUP = re.compile(
    r"[\[\]{}|<>]|&(?=#?\w+;)|'(?=')|~(?=~)|_(?=_)|(?<=[A-Za-z]):(?=\S)|^[*#:;=]|=$|^\((?=\()"
)


def wikitext(listing: Listing) -> str:
    """A section for each target, with each headline followed by its reference."""
    lines = []
    for name, items in listing.by_target():
        lines.append(f"== {_text(name)} ==")
        for item in items:
            lines.append(f"* {_text(item.citation.title)}{reference(item.citation, item.judged)}")
        lines.append("")
    return "\n".join(lines)


def reference(citation: Citation, accessed: datetime | None = None) -> str:
    """A `<ref>` to paste. The templates want an access date only beside a link."""
    # `cite web` is an error without a link.
    is_news = citation.kind == "news" or not citation.url
    day = (accessed or wall_clock.utc()).date().isoformat()
    parameters = {
        "author": _text(citation.author),
        "date": citation.date,
        "title": _text(citation.title),
        "url": citation.url,
        "work" if is_news else "website": _text(citation.site),
        "language": citation.lang,
        "access-date": day if citation.url else "",
    }
    filled = "".join(f" |{name}={value}" for name, value in parameters.items() if value)
    return f"<ref>{{{{cite {'news' if is_news else 'web'}{filled}}}}}</ref>"


def _text(text: str) -> str:
    return _MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", text)
