"""Posting a digest as JSON, in a shape that chat services and scripts can both use."""

from html import escape

import msgspec

from citeworthy.connectors.http.client import Client
from citeworthy.formats.exports.citations import Listing, link
from citeworthy.formats.exports.tables import row
from citeworthy.model.errors import InputError


class Webhook:
    """An address that the user gave. Errors name only its host."""

    def __init__(self, url: str) -> None:
        if not link(url):
            raise InputError("a webhook must be a whole http or https address")
        self._url = url

    def deliver(self, listing: Listing) -> None:
        """Post the digest. Raises NetworkError unless the answer is a success."""
        body = {
            "id": listing.key,
            "title": listing.title,
            "text": _chat_text(listing),
            "documents": [row(item) for item in listing.items],
        }
        with Client() as client:
            headers = {"Idempotency-Key": listing.key}
            client.post(self._url, msgspec.json.encode(body), trusted=self._url, headers=headers)


def _chat_text(listing: Listing) -> str:
    """The list in Slack's markup."""
    lines = [f"*{_text(listing.title)}*"]
    for name, items in listing.by_target():
        lines.append(f"\n*{_text(name)}*")
        for citation in (item.citation for item in items):
            title = _text(citation.title)
            linked = f"<{escape(citation.url)}|{title}>" if citation.url else title
            lines.append(" — ".join(filter(None, (f"• {linked}", _text(citation.byline)))))
    return "\n".join([*lines, "", listing.footer]).rstrip()


def _text(text: str) -> str:
    # Some services that take this markup also call everyone for @channel, and link [a](b).
    return escape(text, quote=False).replace("@", "@\u200b").replace("](", "]\u200b(")
