"""A listing as a message for Slack, Google Chat, Discord or Teams. Titles never become markup."""

import re
from collections.abc import Callable
from html import escape

from citeworthy.formats.exports.citations import Citation, Listing
from citeworthy.text.passages import opening

# With these, a message of one document fits the smallest limit, which is Discord's.
_LONGEST_HEADING, _LONGEST_BYLINE, _LONGEST_LINK = 100, 120, 600
_DISCORD_MARKUP = re.compile(r"[\\*_~`|<>\[\]]")


def slack_text(listing: Listing) -> str:
    """Slack's mrkdwn, in which &, < and > are written as entities."""

    def text(plain: str) -> str:
        # Some services that take this markup also call everyone for @channel, and link [a](b).
        return escape(plain, quote=False).replace("@", "@\u200b").replace("](", "]\u200b(")

    return _message(listing, "*", text, lambda url, title: f"<{escape(url)}|{title}>")


def google_chat_text(listing: Listing) -> str:
    """Google Chat's markup. It has no escapes, so angle brackets give way to look-alikes."""
    brackets = str.maketrans("<>", "‹›")
    return _message(
        listing, "*", lambda plain: plain.translate(brackets), lambda url, t: f"<{url}|{t}>"
    )


def discord_text(listing: Listing) -> str:
    """Discord's Markdown. Angle brackets keep it from showing a preview of each link."""

    def text(plain: str) -> str:
        return _DISCORD_MARKUP.sub(r"\\\g<0>", plain)

    return _message(listing, "**", text, lambda url, title: f"{title} <{url}>")


def adaptive_card(listing: Listing) -> dict[str, object]:
    """A card for Teams. It is made of text runs, in which Markdown has no effect."""

    def run(text: str, **style: object) -> dict[str, object]:
        return {"type": "TextRun", "text": text, **style}

    blocks = [[run(opening(listing.title, _LONGEST_HEADING), weight="Bolder", size="Medium")]]
    for name, items in listing.by_target():
        blocks.append([run(opening(name, _LONGEST_HEADING), weight="Bolder")])
        for citation in (item.citation for item in items):
            title = run(citation.title)
            if url := _link(citation):
                title["selectAction"] = {"type": "Action.OpenUrl", "url": url}
            byline = _byline(citation)
            blocks.append([title, run(byline, isSubtle=True)] if byline else [title])
    if listing.footer:
        blocks.append([run(listing.footer, isSubtle=True)])
    body = [{"type": "RichTextBlock", "inlines": runs} for runs in blocks]
    return {"type": "AdaptiveCard", "version": "1.2", "body": body}


def _message(
    listing: Listing, bold: str, text: Callable[[str], str], link: Callable[[str, str], str]
) -> str:
    def heading(plain: str) -> str:
        return f"{bold}{text(opening(plain, _LONGEST_HEADING))}{bold}"

    lines = [heading(listing.title)]
    for name, items in listing.by_target():
        lines += ["", heading(name)]
        for citation in (item.citation for item in items):
            title, url = text(citation.title), _link(citation)
            lines.append(f"• {link(url, title) if url else title}{text(_byline(citation))}")
    return "\n".join([*lines, "", listing.footer]).rstrip()


def _link(citation: Citation) -> str:
    return citation.url if len(citation.url) <= _LONGEST_LINK else ""


def _byline(citation: Citation) -> str:
    return f" — {opening(citation.byline, _LONGEST_BYLINE)}" if citation.byline else ""
