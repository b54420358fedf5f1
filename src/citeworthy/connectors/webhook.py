"""Posting a digest to a webhook: Slack's, Discord's, Google Chat's, Teams', or a script's."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import msgspec

from citeworthy.connectors.http.client import Client, error_message
from citeworthy.formats.exports import chat
from citeworthy.formats.exports.citations import Listing, link
from citeworthy.formats.exports.tables import row
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, StatusError

PAUSE = 1.0
"""Seconds between two messages. Slack and Google Chat take one a second."""

_ATTEMPTS = 3
_LONGEST_WAIT = 5.0
# Teams' older connectors report a failure with status 200.
_TEAMS_FAILURE = re.compile(rb"endpoint returned HTTP error (\d{3})")
_PART_OF_ADDRESS = re.compile(r"[^/?&=:@]{8,}")


class _Script:
    """Any other receiver. It gets the documents' fields, and text in Slack's markup."""

    address = re.compile("")

    def body(self, listing: Listing) -> dict[str, object]:
        documents = [row(item) for item in listing.flattened().items]
        text = chat.slack_text(listing)
        return {"id": listing.key, "title": listing.title, "text": text, "documents": documents}

    def query(self, listing: Listing) -> dict[str, str]:
        return {}

    def fits(self, listing: Listing) -> bool:
        return True


class _Slack(_Script):
    address = re.compile(r"^hooks\.slack(-gov)?\.com/|/services/T\w+/B\w+/")

    def body(self, listing: Listing) -> dict[str, object]:
        return {"text": chat.slack_text(listing), "unfurl_links": False, "unfurl_media": False}

    def fits(self, listing: Listing) -> bool:
        # It would split a longer text at any point, also within a link.
        return _utf16_length(chat.slack_text(listing)) <= 4_000


class _Discord(_Script):
    address = re.compile(r"/api(/v\d+)?/webhooks/\d+/[^/]+/?$")

    def body(self, listing: Listing) -> dict[str, object]:
        return {"content": chat.discord_text(listing), "allowed_mentions": {"parse": []}}

    def query(self, listing: Listing) -> dict[str, str]:
        # Without it, a message that was not saved is answered with a success.
        return {"wait": "true"}

    def fits(self, listing: Listing) -> bool:
        return _utf16_length(chat.discord_text(listing)) <= 2_000


class _GoogleChat(_Script):
    address = re.compile(r"/v1/spaces/[^/]+/messages$")

    def body(self, listing: Listing) -> dict[str, object]:
        return {"text": chat.google_chat_text(listing)}

    def query(self, listing: Listing) -> dict[str, str]:
        return {"requestId": listing.key}

    def fits(self, listing: Listing) -> bool:
        return _utf16_length(chat.google_chat_text(listing)) <= 4_000


class _Teams(_Script):
    address = re.compile(r"\.webhook\.office\.com/|/webhookb2/|/workflows/.+/triggers/.+/invoke$")

    def body(self, listing: Listing) -> dict[str, object]:
        kind, card = "application/vnd.microsoft.card.adaptive", chat.adaptive_card(listing)
        return {"type": "message", "attachments": [{"contentType": kind, "content": card}]}

    def fits(self, listing: Listing) -> bool:
        # Its limit of 28 KB is counted in UTF-16.
        return _utf16_length(msgspec.json.encode(self.body(listing)).decode()) <= 13_000


class Webhook:
    """An address that the user gave, whose form tells the service. Errors name only its host."""

    def __init__(self, url: str) -> None:
        if not link(url):
            raise InputError("a webhook must be a whole http or https address")
        self._url, parts = url, urlsplit(url)
        services = (_Slack(), _Discord(), _GoogleChat(), _Teams(), _Script())
        place = f"{parts.hostname}{parts.path}"
        self._service = next(each for each in services if each.address.search(place))

    def fits(self, listing: Listing) -> bool:
        """Whether the receiver takes so much in one message."""
        return self._service.fits(listing)

    @contextmanager
    def session(self) -> Iterator[Callable[[Listing], None]]:
        """A function that posts one message, and raises NetworkError unless it was accepted."""
        with Client() as client:
            yield lambda listing: self._deliver(client, listing)

    def _deliver(self, client: Client, listing: Listing) -> None:
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                self._post(client, listing)
                return
            except StatusError as error:
                # The client waits out a short rate limit before its next request.
                is_brief = error.retry_at and error.retry_at < wall_clock.now() + _LONGEST_WAIT
                if not (error.status == 429 and is_brief and attempts_left):
                    raise self._with_cause(error) from None

    def _post(self, client: Client, listing: Listing) -> None:
        reply = client.post(
            self._url,
            msgspec.json.encode(self._service.body(listing)),
            self._service.query(listing),
            trusted=self._url,
            headers={"Idempotency-Key": listing.key},
            pause=PAUSE,
        )
        if failure := _TEAMS_FAILURE.search(reply.content):
            message = f"{urlsplit(self._url).hostname} did not deliver it"
            raise StatusError(message, int(failure[1]), reply.content)

    def _with_cause(self, error: StatusError) -> StatusError:
        """The error with the receiver's own words, which may quote the secret address."""
        parts = urlsplit(self._url)
        secrets = _PART_OF_ADDRESS.findall(f"{parts.path}?{parts.query}")
        cause = error_message(error.body, [*secrets, parts.path.strip("/"), parts.password or ""])
        message = f"{error}: {cause}" if cause else str(error)
        return StatusError(message, error.status, retry_at=error.retry_at)


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
