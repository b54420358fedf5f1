"""Web addresses: finding them in text, and telling when two lead to one page. No network."""

import re
from base64 import urlsafe_b64decode
from contextlib import suppress
from functools import lru_cache
from urllib.parse import SplitResult, quote, unquote, urlsplit

from detrack import DEFAULT_PATTERNS, PREFIXES

from citeworthy.text.forums import forum_post

_IN_TEXT = re.compile(r"https?://[^\s<>\"“”«»。，、）]+", re.IGNORECASE)
# detrack's list also has plain words and short names, such as `sid`, that name the page on many
# sites. These count as tracking only when their value is a word: `ref=rss`, but not `ref=88231`.
_WORDS = {"ref", "referer", "referrer", "source", "partner", "social", "newsletter", "origin"}
_NAMES_A_PAGE = {"pid", "sid", "r", "ts", "timestamp", "context", "next", "continue", "cb", "nd"}
_NAMES_A_PAGE |= {"campaign_id", "pin_id", "view_id", "session_id", "ucid", "mailid"}
_LISTED = {name.lower() for name in DEFAULT_PATTERNS} - _WORDS - _NAMES_A_PAGE
# What that list lacks: the parameters of newsletter services and of news sites.
_UNLISTED = re.compile(
    r"\w*subscriber(_?id)?|_kx|oly_\w+_id|spm|igsh|srsltid|ref_(src|url)|ns_(m?channel|source"
    r"|campaign|linkname|fee)|cmp|cmpid|ocid|ncid|smid|smtyp|emc|ito|maca|wt[._]mc(_id)?|guce_\w+"
    r"|__twitter_\w+|(regi|segment)_id"
)
# How feeds mark their links, in a parameter or after the #.
_FROM_A_FEED = re.compile(r"rss=(1|true)|(\w*source|src|mod|from|via)=rss\S*|tk\.rss\w*", re.I)
_SCRIPT = re.compile(r"\.(php|aspx?|cgi|cfm|jsp|pl)$")
# "http" in base64, where mail services put it in the path; and in Google News's older links.
_ENCODED_DESTINATION = re.compile(r"/(aHR0c[\w-]{12,})(?:=|%3D)*(?:/|$)|/articles/(CBMi[\w-]+)")
_DECODED_DESTINATION = re.compile(rb".{0,5}?(https?://[!-~]+)", re.DOTALL)
_AMP_PARAMETER = re.compile(r"_?amp(=(1|true)?)?|output(type)?=amp|amp_\w+=.*|usqp=.*", re.I)
_AMP_PATH = re.compile(r"^/amp(?=/.)|(?<=.)/amp$|\.amp(?=(\.html?)?$)")
_MIRROR = re.compile(r"^(?:(?:www|m|mobile|amp)\.)+(?=.+\.)")
_GOOGLE = r"(?:www\.|news\.)?google\.(?:com?\.)?[a-z]{2,3}"
# Services that pass the reader on, each with the parameter that holds the real address.
_REDIRECTOR = re.compile(
    rf"{_GOOGLE}/(?:news/)?url|lm?\.facebook\.com/l\.php|l\.(?:instagram|threads)\.(?:com|net)/"
    r"|out\.reddit\.com/.*|(?:www\.)?youtube\.com/redirect|t\.umblr\.com/redirect"
    r"|[\w.]+\.safelinks\.protection\.outlook\.com/|(?:www\.)?bing\.com/news/apiclick\.aspx"
    r"|duckduckgo\.com/l/|(?:www\.)?linkedin\.com/(?:redir/redirect|safety/go)/?"
    r"|go\.bsky\.app/redirect|slack-redir\.net/link|go\.(?:skim|redirecting)\w*\.com/"
)
_DESTINATION = re.compile(r"(?:^|&)(?:url|u|q|z|uddg)=(https?(?::|%3A)[^&]+)", re.IGNORECASE)
_AMP_CACHE = re.compile(rf"(?:{_GOOGLE}/amp|[\w-]+\.cdn\.ampproject\.org/[cv])/(s/)?(.+)")
_POST_ON_X = re.compile(r"/(?:\w+|i/web)/status(?:es)?/(\d+)")
_PLAIN = re.compile(r"https?://((?:[a-z0-9-]+\.)+[a-z]+)((?:/[A-Za-z0-9_./-]*)?)")
_LOGIN = re.compile(r"^(\w+://)[^/?#]*@")
_WITHIN = re.compile(r"^https?://[^?#]+?/(?:(https?://.+)|(https?(?::|%3A)%2F%2F[^/?#]+))", re.I)
_MOST_WRAPPERS = 5
_LONGEST_REMEMBERED = 500
_LONGEST_POST = 2_000


def urls_in(text: str) -> list[str]:
    """The addresses written out in a text, each once, without the punctuation that follows."""
    found = []
    for url in _IN_TEXT.findall(text):
        bare = url.rstrip(".,;:!?'’*]})")
        closes_its_own = url[len(bare) :].startswith(")") and bare.count("(") > bare.count(")")
        found.append(bare + ")" * closes_its_own)
    return list(dict.fromkeys(found))


def is_web_url(url: str) -> bool:
    """Whether this is an http or https address with a host."""
    return _split(url) is not None


def site_of(url: str) -> str:
    """The host behind any wrapper, without `www.` and its like; "" if it is no web address."""
    parts = _unwrapped(url)
    return _MIRROR.sub("", parts.hostname or "").rstrip(".") if parts else ""


def same_site(url: str, other: str) -> bool:
    """Whether two web addresses are on one host, or one is on a subdomain of the other's."""
    shorter, longer = sorted((site_of(url), site_of(other)), key=len)
    return bool(shorter) and f".{longer}".endswith(f".{shorter}")


def site_and_path(given: str) -> str:
    """A site or a part of one, as "example.org" or "example.org/blogs"; "" if it is neither."""
    given = given.strip()
    url = given if "://" in given else f"https://{given}"
    # The same result ten times sooner, which a scan for `site:` needs.
    plain = _PLAIN.fullmatch(url)
    if plain and not (_AMP_CACHE.match(url, plain.start(1)) or _ENCODED_DESTINATION.search(url)):
        return _MIRROR.sub("", plain[1]) + plain[2].rstrip("/").lower()
    host = site_of(url)
    if "." not in host or not re.fullmatch(r"[\w.-]+", host):
        return ""
    return host + _spelled(urlsplit(url).path).rstrip("/").lower()


def clean_url(url: str) -> str:
    """The address to fetch or cite: unwrapped and without tracking, but otherwise as written."""
    parts = _unwrapped(url)
    if parts is None:
        return url.strip()
    is_tag = "=" in parts.fragment or parts.fragment.startswith("tk.")
    fragment = "" if is_tag and _is_tracking(parts.fragment) else parts.fragment
    return parts._replace(query="&".join(_parameters(parts)), fragment=fragment).geturl()


def without_login(url: str) -> str:
    """The address without a user's name and password."""
    return _LOGIN.sub(r"\1", url)


def canonical_url(url: str) -> str:
    """The form in which all addresses of one page are equal. It is for comparing, not fetching.

    What is not a web address comes back as it is.
    """
    return _remembered(url) if len(url) <= _LONGEST_REMEMBERED else _canonical(url)


def place_in_page(url: str) -> str:
    """What follows the #, where that may tell apart two documents of one canonical address."""
    parts = _split(clean_url(url))
    if parts is None or len(url) > _LONGEST_POST:
        return ""
    is_post = forum_post(site_of(url), parts.path.rstrip("/"), parts)
    return "" if is_post else parts.fragment


def address_within(url: str) -> str:
    """The address that an archive, mirror or mail service holds in its own path; or else ""."""
    found = _WITHIN.search(url)
    return (found[1] or unquote(found[2])) if found else ""


def _canonical(url: str) -> str:
    parts = _unwrapped(url)
    if parts is None:
        return url.strip()
    host = _MIRROR.sub("", parts.hostname or "").rstrip(".")
    path = _AMP_PATH.sub("", _spelled(parts.path).rstrip("/"))
    parameters = [_spelled(p) for p in _parameters(parts) if not _AMP_PARAMETER.fullmatch(p)]
    if host in ("twitter.com", "x.com"):
        post = _POST_ON_X.match(path)
        host, path, parameters = "x.com", f"/i/status/{post[1]}" if post else path.lower(), []
    elif host == "youtu.be" and path:
        host, path, parameters = "youtube.com", "/watch", [f"v={path[1:]}"]
    elif host == "youtube.com" and path == "/watch":
        parameters = [each for each in parameters if each.startswith("v=")]
    host = f"[{host}]" if ":" in host else host
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    if len(url) <= _LONGEST_POST and (post_there := forum_post(host + port, path, parts)):
        return f"https://{post_there}"
    query = "?" + "&".join(sorted(parameters)) if parameters else ""
    # Some sites name the page itself after the #.
    route = "#" + parts.fragment if parts.fragment.startswith(("!", "/")) else ""
    return f"https://{host}{port}{path}{query}{route}"


_remembered = lru_cache(maxsize=8192)(_canonical)


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url.strip())
        _ = parts.port  # Raises for a port that is no number.
    except ValueError:
        return None
    return parts if parts.scheme in ("http", "https") and parts.hostname else None


def _unwrapped(url: str) -> SplitResult | None:
    parts = _split(url)
    for _ in range(_MOST_WRAPPERS):
        if parts is None or (inner := _split(_wrapped_in(parts))) is None:
            break
        parts = inner
    return parts


def _wrapped_in(parts: SplitResult) -> str:
    place = f"{parts.hostname}{parts.path or '/'}"
    if cached := _AMP_CACHE.fullmatch(place):
        return f"http{'s' if cached[1] else ''}://{cached[2]}?{parts.query}"
    if _REDIRECTOR.fullmatch(place) and (destination := _DESTINATION.search(parts.query)):
        return unquote(destination[1])
    if encoded := _ENCODED_DESTINATION.search(parts.path):
        with suppress(ValueError):
            decoded = urlsafe_b64decode(f"{encoded[1] or encoded[2]}==")
            return found[1].decode() if (found := _DECODED_DESTINATION.match(decoded)) else ""
    return parts.query if parts.hostname == "href.li" else ""


def _parameters(parts: SplitResult) -> list[str]:
    given = parts.query.replace("&amp;", "&").split("&")
    if len(given) == 1 and given[0].partition("=")[0] in _WORDS and _SCRIPT.search(parts.path):
        return given  # Nothing else tells the script which page to show.
    return [each for each in given if each and not _is_tracking(each)]


def _is_tracking(parameter: str) -> bool:
    name, _, value = parameter.lower().partition("=")
    if _FROM_A_FEED.fullmatch(parameter):
        return True
    if name in _WORDS:
        return not any(map(str.isdigit, value))
    if name in _LISTED or _UNLISTED.fullmatch(name):
        return True
    # A prefix alone does not make a record's number, such as `pk_id=12`, a tracker's.
    return name.startswith(PREFIXES) and (name.startswith("utm_") or not value.isdigit())


def _spelled(part: str) -> str:
    """One spelling of percent escapes. Escapes of legacy encodings keep their bytes."""
    plain = unquote(part.encode(errors="replace").decode(), errors="surrogateescape")
    return quote(plain, safe="/:@!$'()*+,;=", errors="surrogateescape")
