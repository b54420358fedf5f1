"""Hashtags in any script: finding them, telling when two are the same, and taking them out."""

import unicodedata
from functools import lru_cache

import regex

from citeworthy.model.records import Document
from citeworthy.text.folding import UNSPACED

LONGEST = 140

_PART = r"[\p{L}\p{M}\p{Nd}_--\p{Variation_Selector}--\p{Me}]"
# These join the parts of one word in Persian, Catalan, Japanese, Hebrew and Tibetan.
_JOINER = r"[\u200c\u200d·・゠〜～־׳״་]"
_TAG = rf"(?={_PART}*\p{{L}})(?P<tag>(?>{_PART}+(?:{_JOINER}+{_PART}+)*))(?!://)"
# "C#m", "&#x27;" and the fragment of an address are no tags, but "#one#two" is two.
_NO_TAG = rf"[{_PART}&/--{UNSPACED}].|(?:[Hh]ttps?://|www\.)[!-~]{{1,300}}[#＃]"
_RUN = regex.compile(rf"[#＃](?<!{_NO_TAG}){_TAG}(?:[#＃]{_TAG})*", regex.V1)
_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{Mn}+|[\u200c\u200d]")
_MARKS = "#＃"


def find(text: str) -> list[str]:
    """The tags of a text, in order and as written, without their "#"."""
    if "#" not in text and "＃" not in text:
        return []
    return [tag for run in _RUN.finditer(text) for tag in run.captures(1) if len(tag) <= LONGEST]


@lru_cache(maxsize=20_000)
def identity(tag: str) -> str:
    """What all spellings of a tag share: case, character width and Latin accents do not count."""
    tag = tag.strip().lstrip(_MARKS)
    if tag.isascii():
        return tag.lower()
    bare = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", tag).casefold())
    return unicodedata.normalize("NFC", bare)


def written(document: Document) -> dict[str, str]:
    """The spelling of each tag that the author gave, in the text or beside it, by identity."""
    tags: dict[str, str] = {}
    for given in (*find(document.title), *find(document.text), *document.tags):
        # A feed's category, such as "World news", is no hashtag.
        tag = given.strip().lstrip(_MARKS)
        if tag and len(tag) <= LONGEST and len(tag.split()) == 1:
            tags.setdefault(identity(tag), tag)
    return tags


def remove(text: str) -> str:
    """The text without its tags, on one line and with no gap to show where they stood."""
    if "#" in text or "＃" in text:
        text = _RUN.sub("", text)
    return " ".join(text.split())
