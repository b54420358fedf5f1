"""Parsing the address and options that the user gave into a source. No network."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from citeworthy.connectors.http.tokens import load_token
from citeworthy.formats.fields import plain_cause
from citeworthy.model.errors import InputError
from citeworthy.model.sources import Source, SourceKind, SourceOptions
from citeworthy.text.secrets import redacted, secrets_in, text_without
from citeworthy.text.urls import canonical_url, is_web_url, site_of

_JETSTREAM = "wss://jetstream.us-east.bsky.network"
_APPVIEW = "https://public.api.bsky.app"
_X = "https://api.x.com"
_V2_PATH = "/xrpc/network.bsky.jetstream.subscribeEvents"
SMALLEST_CAP = 0.15
_LONGEST_QUERY = 512

_PROFILE = re.compile(r"(?:https?://)?bsky\.app/profile/([^/?#]+)/?", re.IGNORECASE)
_HASHTAG = re.compile(r"#([^@\s]+)@(\S+)")
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*")
_TOKEN = {"token_env", "token_file"}
_OPTIONS: dict[SourceKind, set[str]] = {
    "feed": {"every", "full_text", "local_links"},
    "bluesky": {"server", "appview", "accounts"},
    "mastodon": {"every", "server", "tag", "list", "local", *_TOKEN},
    "x": {"every", "server", "query", "cap", "learn", *_TOKEN},
}


def interpret(address: str, options: SourceOptions) -> Source:
    """The source that an address or a service's name stands for. Raises InputError."""
    address = address.strip()
    kind: SourceKind = "feed"
    if address.lower() in ("bluesky", "bsky", "jetstream"):
        kind = "bluesky"
    elif address.lower().startswith(("ws://", "wss://")):
        kind, options = "bluesky", replace(options, server=address)
    elif profile := _PROFILE.fullmatch(address):
        kind, options = "bluesky", replace(options, accounts=(profile[1], *options.accounts))
    elif hashtag := _HASHTAG.fullmatch(address):
        kind, options = "mastodon", replace(options, tag=hashtag[1], server=hashtag[2])
    elif address.lower() == "mastodon":
        kind = "mastodon"
    elif address.lower() in ("x", "twitter"):
        kind = "x"
    given = msgspec.to_builtins(options)
    if stray := sorted(given.keys() - _OPTIONS[kind]):
        raise InputError(f"the option {stray[0].replace('_', '-')} is not for a {kind} source")
    try:
        options = msgspec.convert(given, SourceOptions)
    except msgspec.ValidationError as error:
        raise InputError(plain_cause(error)) from None
    if kind == "feed":
        return _feed(_web_address(re.sub(r"^feed:(//)?", "", address)), options)
    return {"bluesky": _bluesky, "mastodon": _mastodon, "x": _x}[kind](options)


def mistake_in_listed(address: str) -> str:
    """Why an address in a list of feeds cannot be followed as one, or "" if it can."""
    if not address:
        return "it has no address"
    if not is_web_url(address) or " " in site_of(address):
        return f"{_without_login(address)!r} does not begin with http:// or https:// and a host"
    return "it is a Bluesky profile: add it by itself" if _PROFILE.fullmatch(address) else ""


def as_given(source: Source) -> Source:
    """A feed's source at the address that the user gave, which may be that of its site."""
    is_given = source.kind == "feed" and source.options.server
    return replace(source, address=source.options.server) if is_given else source


def identity(source: Source) -> tuple[object, ...]:
    """A key that is equal for two sources that would bring the same documents."""
    o = source.options
    what = (frozenset(o.accounts), o.tag.casefold(), o.list, o.local, o.query)
    return (source.kind, canonical_url(source.address), *what)


def without_secrets(source: Source) -> Source:
    """A source as it may be shown: an address that holds a password or key gives only its host."""
    options = source.options
    secrets = [each for url in source.addresses for each in secrets_in(url)]
    # An OPML file may name a feed by its address.
    name = redacted(source.name) if is_web_url(source.name) else source.name
    return replace(
        source,
        name=text_without(name, secrets),
        address=redacted(source.address),
        options=replace(
            options, server=redacted(options.server), appview=redacted(options.appview)
        ),
    )


def _feed(url: str, options: SourceOptions) -> Source:
    return Source(kind="feed", name=site_of(url), address=url, options=replace(options, server=url))


def _bluesky(options: SourceOptions) -> Source:
    server = options.server or os.environ.get("CITEWORTHY_JETSTREAM_URL") or _JETSTREAM
    parts = urlsplit(_web_address(re.sub(r"(?i)^ws(s?)://", r"http\1://", server)))
    host = parts.hostname or ""
    if not parts.path.strip("/"):
        parts = parts._replace(path="/subscribe" if re.match(r"jetstream\d", host) else _V2_PATH)
    # Whoever names a Jetstream of their own has not asked for Bluesky's servers to be called.
    public = _APPVIEW if host.endswith(".bsky.network") else ""
    appview = options.appview or os.environ.get("CITEWORTHY_APPVIEW_URL") or public
    typed = (each for text in options.accounts for each in re.split(r"[\s,]+", text) if each)
    names = (found[1] if (found := _PROFILE.fullmatch(each)) else each for each in typed)
    accounts = tuple(dict.fromkeys(name.removeprefix("@") for name in names))
    address = parts._replace(scheme=parts.scheme.replace("http", "ws")).geturl()
    more = f" and {len(accounts) - 1:,} more" * (len(accounts) > 1)
    return Source(
        kind="bluesky",
        name=f"Bluesky: {accounts[0]}{more}" if accounts else "Bluesky",
        address=address,
        options=replace(
            options,
            server=address,
            appview=appview and _web_address(appview).rstrip("/"),
            accounts=accounts,
        ),
    )


def _mastodon(options: SourceOptions) -> Source:
    if not options.server:
        raise InputError(
            "name a hashtag and its Mastodon server, as in #opendata@mastodon.social",
            hint="or give --server",
        )
    if options.list and (options.tag or options.local):
        raise InputError("a list goes with neither a tag nor the local timeline")
    options = _with_token(options)
    if options.list and not (options.token_env or options.token_file):
        raise InputError("a list needs your token: give --token-file or --token-env")
    server, tag = _web_address(options.server).rstrip("/"), options.tag.strip().removeprefix("#")
    timeline = f"#{tag}" if tag else f"list {options.list}" if options.list else "public"
    name = f"{site_of(server)}: {timeline}{' (local)' * options.local}"
    options = replace(options, server=server, tag=tag)
    return Source(kind="mastodon", name=name, address=server, options=options)


def _x(options: SourceOptions) -> Source:
    if not options.query.strip():
        raise InputError(
            "X needs a search, a monthly cap and your token, so it is added in the terminal",
            hint="give --query",
        )
    if len(options.query) > _LONGEST_QUERY:
        raise InputError(
            f"X takes a query of at most {_LONGEST_QUERY} characters, and this one has "
            f"{len(options.query):,}; split it over several sources"
        )
    if (options.cap or 0) < SMALLEST_CAP:
        raise InputError(f"X charges for each post: give --cap, ${SMALLEST_CAP} a month or more")
    if not (options.token_env or options.token_file):
        options = replace(options, token_env="CITEWORTHY_X_TOKEN")
    server = _web_address(options.server or os.environ.get("CITEWORTHY_X_URL") or _X).rstrip("/")
    options = replace(_with_token(options), server=server)
    return Source(kind="x", name=f"X: {options.query}", address=server, options=options)


def _with_token(options: SourceOptions) -> SourceOptions:
    """Checks that a named token is there, and makes its file findable from any folder."""
    variable, file = options.token_env, options.token_file
    # What is no name may be the token itself, which must be neither stored nor shown.
    if variable and not _VARIABLE.fullmatch(variable):
        raise InputError("--token-env takes the name of a variable, in capitals, not the token")
    if file and not os.path.exists(Path(file).expanduser()):  # noqa: PTH110
        raise InputError("the token file does not exist")
    if (variable or file) and not load_token(variable, file):
        raise InputError(f"there is no token in {file or variable}")
    return replace(options, token_file=file and str(Path(file).expanduser().absolute()))


def _web_address(typed: str) -> str:
    url = typed.strip() if "://" in typed else f"https://{typed.strip()}"
    host = (urlsplit(url).hostname or "") if is_web_url(url) else ""
    is_bare_word = "://" not in typed and not re.search(
        r"[.:]", urlsplit(url).netloc if host else ""
    )
    if not host or " " in host or is_bare_word:
        shown = _without_login(typed)
        raise InputError(f"{shown!r} is not a web address, nor one of bluesky, mastodon and x")
    return url


def _without_login(typed: str) -> str:
    # A mistake in a password, such as a bare /, hides where the host begins.
    return redacted(re.sub(r"(?<=://).*@|^[^/]*:.*@", "…@", typed))
