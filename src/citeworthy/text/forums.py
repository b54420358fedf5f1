"""The many addresses that forum software gives one post."""

import re
from urllib.parse import SplitResult

_STACK_EXCHANGE = (
    r"(?P<site>(?:[\w.]+\.)?(?:stack(?:exchange|overflow)|superuser|serverfault|askubuntu)\.com"
    r"|mathoverflow\.net)"
)
_REDDIT = r"(?:\w+\.)?reddit\.com(?:/(?:r|u|user)/[\w-]+)?/comments/(?P<thread>\w+)"
# A forum may lie in a folder of its site.
_SITE = r"(?P<site>[^/]+(?:/[\w-]+)?)"
_POST = r"(?:/[01]|(?P<post>/\d{1,5}))?"
# Who shared the link, and which posts are shown beside it, do not change the post.
_ANY_REST = r"(?:[?#].*)?"
_SAME_PAGE = r"(?:\?(?!.*\bpage=(?!1\b))[^#]*)?(?:#.*)?"

# The first pattern that fits gives the one form.
_FORMS = [
    (re.compile(pattern), form)
    for pattern, form in (
        # Discourse. A slug is never a number.
        (
            rf"{_SITE}/t/(?:(?!\d+/)[^/?#]+/)?(?P<thread>\d+){_POST}{_SAME_PAGE}",
            "/t/{thread}{post}",
        ),
        # Flarum and NodeBB.
        (rf"{_SITE}/d/(?P<thread>\d+)(?:-[^/?#]*)?{_POST}{_SAME_PAGE}", "/d/{thread}{post}"),
        (
            rf"{_SITE}/topic/(?P<thread>\d+)/(?!\d+\b(?!-))[^/?#]+{_POST}{_SAME_PAGE}",
            "/topic/{thread}/-{post}",
        ),
        # XenForo.
        (rf"{_SITE}/threads/[^?#]+[/#]post-(?P<post>\d+){_ANY_REST}", "/posts/{post}"),
        (
            rf"{_SITE}/threads/[^/?#]+\.(?P<thread>\d+)(?:/page-1)?{_SAME_PAGE}",
            "/threads/{thread}",
        ),
        # phpBB.
        (rf"{_SITE}/viewtopic\.php.*(?:[?&]p=|#p)(?P<post>\d+)\b.*", "/viewtopic.php?p={post}"),
        (
            rf"{_SITE}/viewtopic\.php(?!.*\bstart=[1-9]).*[?&]t=(?P<thread>\d+)\b.*",
            "/viewtopic.php?t={thread}",
        ),
        # Simple Machines.
        (
            rf"{_SITE}/index\.php\?topic=\d+\b.*[.#]msg(?P<post>\d+)\b.*",
            "/index.php?msg={post}",
        ),
        (
            rf"{_SITE}/index\.php\?topic=(?P<thread>\d+)(?:\.0)?(?:[;#].*)?",
            "/index.php?topic={thread}",
        ),
        (rf"{_REDDIT}/[^/?#]+/(?P<post>\w+){_ANY_REST}", "reddit.com/comments/{thread}/_/{post}"),
        (rf"{_REDDIT}(?:/[^/?#]+)?{_ANY_REST}", "reddit.com/comments/{thread}"),
        (rf"redd\.it/(?P<thread>\w+){_ANY_REST}", "reddit.com/comments/{thread}"),
        (rf"{_STACK_EXCHANGE}/questions/\d+/[^/?#]+(?:/|[^#]*#)(?P<post>\d+)\b.*", "/a/{post}"),
        (rf"{_STACK_EXCHANGE}/a/(?P<post>\d+)(?:/\d+)?{_ANY_REST}", "/a/{post}"),
        (rf"{_STACK_EXCHANGE}/q(?:uestions)?/(?P<post>\d+)(?:[/?#].*)?", "/q/{post}"),
        # public-inbox, which shows a mail alone or within its thread.
        (rf"{_SITE}/(?P<post>[^/?#]+@[^/?#]+)/[Tt](?:#[ut])?", "/{post}"),
    )
]
_HINT = re.compile(r"/(?:t|d|topic|threads|comments|a|q|questions)/|\.php|^redd\.it/|@[^/]+/[Tt]\b")


def forum_post(host: str, path: str, parts: SplitResult) -> str:
    """The one form of a forum post's address, without its scheme; "" for any other address."""
    if not _HINT.search(address := host + path):
        return ""
    address += f"?{parts.query}" * bool(parts.query) + f"#{parts.fragment}" * bool(parts.fragment)
    for pattern, form in _FORMS:
        if found := pattern.fullmatch(address):
            fields = found.groupdict("")
            return fields.get("site", "") + form.format_map(fields)
    return ""
