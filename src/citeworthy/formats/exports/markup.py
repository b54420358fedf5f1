"""Lists for people to read: Markdown, HTML and plain text."""

import re
from html import escape

from citeworthy.formats.exports.citations import Citation, Item, Listing
from citeworthy.model.publishing import DateStyle
from citeworthy.model.results import ADVICE

# $ is plain in CommonMark, but opens a formula on many sites.
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>~|#$]|&(?=#?\w+;)|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])")
_ENTITY_START = re.compile(r"&(?=#?\w+;)")
_STYLE = "font:16px/1.5 system-ui,sans-serif;max-width:44em;margin:2em auto;padding:0 1em"


def markdown(listing: Listing) -> str:
    """A section for each target, with a list of links and passages."""
    blocks = [f"# {markdown_text(listing.title)}"]
    for name, items in listing.by_target():
        blocks.append(f"## {markdown_text(name)}")
        for item in items:
            blocks.append(f"- {markdown_reference(item.citation, item.dates)}")
            if item.citation.passage:
                blocks[-1] += f"\n  > {markdown_text(item.citation.passage)}"
            for each in item.related:
                blocks.append(f"  Also: {markdown_reference(each, item.dates)}")
            if item.warning:
                blocks.append(f"  **{markdown_text(item.warning)}**")
            if why := reasons(item):
                blocks.append(f"  {markdown_text(why)}")
    return "\n\n".join(filter(None, [*blocks, listing.footer])) + "\n"


def markdown_reference(citation: Citation, dates: DateStyle = "iso") -> str:
    """One link with its byline."""
    title = markdown_text(citation.title)
    if citation.url:
        title = f"[{title}]({markdown_address(citation.url)})"
    return " — ".join(filter(None, (title, markdown_text(citation.byline_in(dates)))))


def html(listing: Listing) -> str:
    """A page that stands alone and loads nothing, so that it also serves as a mail."""
    title = escape(listing.title)
    lines = [
        '<!doctype html>\n<html>\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<meta name="color-scheme" content="light dark">',
        f'<title>{title}</title>\n</head>\n<body style="{_STYLE}">\n<h1>{title}</h1>',
    ]
    for name, items in listing.by_target():
        lines += [f"<h2>{escape(name)}</h2>", "<ul>", *map(_html_item, items), "</ul>"]
    if listing.footer:
        lines.append(f"<p>{escape(listing.footer)}</p>")
    return "\n".join([*lines, "</body>\n</html>\n"])


def html_reference(citation: Citation, dates: DateStyle = "iso") -> str:
    """One link with its byline."""
    title = f"<bdi>{escape(citation.title)}</bdi>"
    if citation.url:
        title = f'<a href="{escape(citation.url)}">{title}</a>'
    return " — ".join(filter(None, (title, escape(citation.byline_in(dates)))))


def plain_text(listing: Listing) -> str:
    """The same list with no markup at all, for mail readers."""
    blocks = [listing.title]
    for name, items in listing.by_target():
        blocks.append(f"{name}\n{'-' * len(name)}")
        for item in items:
            each = item.citation
            lines = [each.title, each.byline_in(item.dates), each.url, each.passage]
            lines += tuple(f"Also: {c.byline or c.title} {c.url}".strip() for c in item.related)
            lines += (item.warning, reasons(item))
            blocks.append("* " + "\n  ".join(filter(None, lines)))
    return "\n\n".join(filter(None, [*blocks, listing.footer])) + "\n"


def reasons(item: Item) -> str:
    """Why a document is suggested, in one line. A cited one needs no reasons."""
    if item.score is None:
        return ""
    verdict = ADVICE[item.grade].capitalize()
    return ": ".join(filter(None, (verdict, "; ".join(item.reasons))))


def markdown_text(text: str) -> str:
    """One line of text that Markdown shows as it is."""
    """Text that Markdown shows as it is."""
    text = _LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN_SIGNS.sub(r"\\\g<0>", text))
    # Site generators run what stands in {{ }} or {% %}, whatever comes before the brace.
    return text.replace("{", "&#123;")


def markdown_address(url: str) -> str:
    """A citation's address, for the brackets of a link."""
    return _ENTITY_START.sub("&amp;", url).replace("(", r"\(").replace(")", r"\)")


def _html_item(item: Item) -> str:
    parts = [html_reference(item.citation, item.dates)]
    if item.citation.passage:
        parts.append(f'<span dir="auto">{escape(item.citation.passage)}</span>')
    parts += (f"<small>Also: {html_reference(c, item.dates)}</small>" for c in item.related)
    if item.warning:
        parts.append(f"<strong>{escape(item.warning)}</strong>")
    if why := reasons(item):
        parts.append(f"<small>{escape(why)}</small>")
    return f'<li style="margin-bottom:1em">{"<br>".join(parts)}</li>'
