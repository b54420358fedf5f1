"""A social account as an entity: its handle, and the name that it displays."""

from contextlib import suppress
from urllib.parse import urlsplit

import regex
from msgspec import Struct

from citeworthy.connectors.http.client import Client
from citeworthy.formats.readers import bluesky, mastodon
from citeworthy.formats.wiki.names import is_name
from citeworthy.model.errors import InputError, NotFoundError, StatusError
from citeworthy.model.profiles import Services
from citeworthy.model.records import Account, Target
from citeworthy.text.folding import fold, slug
from citeworthy.text.urls import is_web_url

_HOST = r"(?:[a-z0-9-]+\.)+[a-z][a-z0-9-]*"
_FORMS = {
    "x": regex.compile(
        r"(?i)(?:(?:https?://)?(?:www\.|mobile\.)?(?:x|twitter)\.com/(?:#!/)?)?"
        r"@?(?P<user>[a-z0-9_]{1,15})/?(?:\?.*)?"
    ),
    "bluesky": regex.compile(rf"(?i)(?:(?:https?://)?bsky\.app/profile/)?@?(?P<user>{_HOST})/?"),
    "mastodon": regex.compile(
        rf"(?i)@?(?P<user>[\w.-]+)@(?P<server>{_HOST})"
        rf"|(?:https?://)?(?P<server>{_HOST})/(?:@|users/)(?P<user>[\w.-]+)/?"
    ),
}
# Emoji, pronouns and slogans come and go, and nobody writes them when they mean the person.
_ORNAMENT = regex.compile(
    r":\w+:|\([^()]*\)|\[[^\[\]]*\]|[|•].*|[\p{So}\p{Sk}\u200d\ufe0f\U000e0020-\U000e007f]"
)


class Handle(Struct, frozen=True):
    """An account on `service`. Only Mastodon's have a `server`."""

    service: str
    user: str
    server: str = ""

    @classmethod
    def parse(cls, written: str) -> "Handle":
        """The account that a handle or a profile's address stands for."""
        for service, form in _FORMS.items():
            if len(written) < 300 and (match := form.fullmatch(written.strip())):
                return cls(service, match["user"], match.groupdict().get("server", "").lower())
        raise InputError(
            f"{written[:300]!r} is no handle: write @name for X, @name.bsky.social for Bluesky "
            "or @name@server for Mastodon, or give the profile's address"
        )

    def __str__(self) -> str:
        return f"@{self.user}@{self.server}" if self.server else f"@{self.user}"

    @property
    def url(self) -> str:
        """The profile's page."""
        if self.server:
            return f"https://{self.server}/@{self.user}"
        site = "x.com" if self.service == "x" else "bsky.app/profile"
        return f"https://{site}/{self.user}"


def account_target(handle: Handle, account: Account) -> Target:
    """The entity behind an account. A display name of one word is only a weak name."""
    shown = " ".join(_ORNAMENT.sub(" ", account.name[:300]).split()).strip(" ,-–—")
    is_full_name = is_name(shown) and (" " in shown or not fold(shown).isascii())
    weak = [shown] if is_name(shown) and not is_full_name else []
    if handle.server:
        # Mastodon shows a mention without its server.
        weak.append(f"@{handle.user}")
    return Target(
        id=slug(str(handle)),
        kind="entity",
        name=shown if is_full_name else str(handle),
        aliases=(str(handle),) if is_full_name else (),
        variants=tuple(weak),
        description=" ".join(account.bio[:1_000].split()),
        url=handle.url,
    )


def fetch_account(handle: Handle, services: Services) -> Account:
    """What Bluesky or Mastodon shows of an account to anyone."""
    try:
        with Client() as client:
            if handle.service == "mastodon":
                return _mastodon_account(client, handle, services.mastodon)
            url = f"{services.bluesky.rstrip('/')}/xrpc/app.bsky.actor.getProfile"
            reply = client.get(url, {"actor": handle.user.lower()}, trusted=services.bluesky)
            return bluesky.account(reply.json(dict))
    except StatusError as error:
        if error.status in (400, 404, 410):
            raise NotFoundError(f"{handle.service.title()} has no account {handle}") from None
        raise


class _Link(Struct):
    rel: str = ""
    href: str = ""


class _WebFinger(Struct):
    links: list[_Link] = []


def _mastodon_account(client: Client, handle: Handle, template: str) -> Account:
    """A handle's domain need not be its server's, so WebFinger is asked where the account is."""
    given, server = template.replace("{server}", handle.server).rstrip("/"), handle.server
    resource = {"resource": f"acct:{handle.user}@{handle.server}"}
    # The address of a profile names the server itself, which may not answer for that domain.
    with suppress(StatusError):
        reply = client.get(f"{given}/.well-known/webfinger", resource, trusted=given)
        actors = (each.href for each in reply.json(_WebFinger).links if each.rel == "self")
        server = next((urlsplit(url).netloc for url in actors if is_web_url(url)), server)
    url = f"{template.replace('{server}', server).rstrip('/')}/api/v1/accounts/lookup"
    return mastodon.account(client.get(url, {"acct": handle.user}, trusted=given).json(dict))
