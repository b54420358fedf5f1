"""The tags of site generators (Liquid, Jinja, Hugo), which never reach the reader."""

import re
from collections.abc import Callable
from typing import TypeAlias

Includes: TypeAlias = Callable[[str], str]
"""The text of a file that pages include, by the name that they use; "" if it is not at hand."""

# A tag ends before the next begins, so that one left open costs no search to the end of the page.
_TAG = re.compile(r"\{%-?((?:(?!\{%).)*?)-?%\}|\{\{[-<%]?((?:(?!\{\{).)*?)[->%]?\}\}", re.DOTALL)
_ASSIGNMENT = re.compile(r"""(?:assign|set)\s+([\w-]+)\s*=\s*(["'])([^\n]{0,500}?)\2""")
_INCLUDE = re.compile(r"""include\s+["']?([\w./-]+)""")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
_HAS_LINK = re.compile(r"https?://|\][\[(]")


def without_tags(text: str, includes: Includes = lambda _: "") -> str:
    """The page with its includes and plain variables filled in, and no other tag or comment.

    Nothing is run: all branches of a condition stay, and a loop's body stays once.
    """
    variables: dict[str, str] = {}
    included: set[str] = set()
    pieces: list[str] = []
    done, in_comment = 0, False
    for tag in _TAG.finditer(text):
        pieces.append("" if in_comment else text[done : tag.start()])
        done, words = tag.end(), (tag[1] or tag[2] or "").strip()
        if words in ("comment", "endcomment"):
            in_comment = words == "comment"
        elif in_comment:
            continue
        elif assigned := _ASSIGNMENT.fullmatch(words):
            variables[assigned[1]] = assigned[3]
        elif words in variables:
            pieces.append(variables[words])
        else:
            # What is handed to a template is shown by it.
            given = _QUOTED.findall(words) or words.split("|")
            pieces += (f" {each} " for each in given if _HAS_LINK.search(each))
            if (file := _INCLUDE.match(words)) and file[1] not in included:
                included.add(file[1])
                pieces.append(without_tags(includes(file[1])))
    return "".join(pieces) + text[done:]
