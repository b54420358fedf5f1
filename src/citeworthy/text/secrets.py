"""Passwords and access keys in web addresses: finding them, and keeping them out of sight."""

import re
from collections.abc import Collection
from urllib.parse import unquote

from citeworthy.text.urls import without_login

# The parts are found by pattern, since an address with a mistake in it is as secret as any.
_ORIGIN = re.compile(r"((?:[\w+]+://)?)(?:([^/?#]*)@)?([^/?#]*)(.*)", re.DOTALL)
_PARAMETER = re.compile(r"[?&;]([^=&;#?]+)=([^&;#]+)")
_SECRET_NAME = re.compile(
    r".*(key|token|secret|passw(or)?d|signature|credentials?|session(_?id)?)"
    r"|(.*[^a-z])?(auth|authorization|pass|pwd?|sig|jwt|hmac|tok|access_?code)",
    re.IGNORECASE,
)
# A long random value is a key under any name, like Reddit's `feed`, and also within the path.
_RANDOM = re.compile(
    r"(?<![a-z\d])(?:(?=\d*[a-f])[\da-f]{32,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?![a-z\d])",
    re.IGNORECASE,
)
_IN_PRIVATE_PATH = re.compile(r"/(?:private|secret|token|key)/((?=[\w-]*\d)[\w-]{12,})")
# A short number or a plain word would also be found in ordinary text.
_DISTINCTIVE = re.compile(r"(?=.*\d)(?=.*[^\d.,-]).{8,}|.{20,}")


def secrets_in(url: str) -> list[str]:
    """The password, or a lone user name, and the keys that an address holds."""
    _, login, _, rest = _parts(url)
    user, _, password = login.partition(":")
    unnamed = [*_RANDOM.findall(rest), *_IN_PRIVATE_PATH.findall(rest)]
    return _both_forms([password or user, *_named(rest), *unnamed])


def page_keys(url: str) -> list[str]:
    """The access keys in a page's address. Pages also have random ids, and `spaceKey=DOCS`."""
    return _both_forms([value for value in _named(url) if _DISTINCTIVE.fullmatch(value)])


def without_page_keys(url: str) -> str:
    """A page's address to show and to link to."""
    return link_without(url, keys) if (keys := page_keys(url)) else url


def host_only(url: str) -> str:
    """An address with all that follows its host replaced by an ellipsis."""
    scheme, _, host, _ = _parts(url)
    return f"{scheme}{host}/…"


def redacted(url: str) -> str:
    """An address to show: whole, or only its host if it holds a secret."""
    return host_only(url) if secrets_in(url) else url


def link_without(url: str, secrets: Collection[str]) -> str:
    """A link without a login, and without the parameters that hold one of these secrets."""
    rest, mark, fragment = without_login(url).partition("#")
    page, _, query = rest.partition("?")
    given = query.split("&")
    kept = [each for each in given if not _holds_secret(each, secrets)]
    if kept != given:
        rest = f"{page}?{'&'.join(kept)}" if kept else page
    return text_without(rest + mark + fragment, secrets)


def text_without(text: str, secrets: Collection[str]) -> str:
    """A text with an ellipsis for each of these secrets, unless that could be any word."""
    for secret in secrets:
        if _DISTINCTIVE.fullmatch(secret):
            text = text.replace(secret, "…")
    return text


def _named(url: str) -> list[str]:
    return [value for name, value in _PARAMETER.findall(url) if _SECRET_NAME.fullmatch(name)]


def _both_forms(secrets: list[str]) -> list[str]:
    return list(dict.fromkeys(form for each in secrets if each for form in (each, unquote(each))))


def _holds_secret(parameter: str, secrets: Collection[str]) -> bool:
    name, _, value = parameter.partition("=")
    is_telling = _SECRET_NAME.fullmatch(name) or _DISTINCTIVE.fullmatch(value)
    return bool(is_telling) and unquote(value) in secrets


def _parts(url: str) -> tuple[str, ...]:
    found = _ORIGIN.fullmatch(url.strip())
    return found.groups("") if found else ("", "", url, "")
