"""Whether a stretch of text that folds to a name is really that name."""

import regex

from citeworthy.model.names import Name
from citeworthy.text.boundaries import LONGEST_TAG, TAG_SIGNS
from citeworthy.text.folding import fold

_GAP = regex.compile(r"[\s.,][\s.,\-–]*")
_PARAGRAPH_BREAK = regex.compile(r"\n\s*\n")
_ABBREVIATION = regex.compile(r"(?i)\b(?:\w{1,2}|bros|corp|dept|gen|gov|inc|ltd|mrs|prof|rev|sen)$")
_SUFFIX = regex.compile(r"(?i)co|corp|inc|jr|llc|llp|ltd|plc|sr|ii|iii|iv")
_CASED = regex.compile(r"[\p{Lu}\p{Ll}]+")
_INITIALS = regex.compile(r"(?:\p{Lu}[\s.]+)+\p{Lu}")
_IN_TAG = regex.compile(rf"(?<=(?<!\w)[{TAG_SIGNS}]\w{{1,{LONGEST_TAG}}})")
# j'ai, O'Brien, $3m and don't are not "ai", "Brien", "3M" and "Don"; but l'OTAN holds a name.
_BOUND_BEFORE = regex.compile(r"(?i)(?<=\b[jo]['’ʼ]|\b\w{1,2}&(?=\w{1,2}\b)|\p{Sc}(?=\d))")
_BOUND_AFTER = regex.compile(r"(?i)['’ʼ]t\b|(?<=\b\w{1,2})(?:&\w{1,2}\b|\+\+|#(?!\w))")
# Trying those two takes long. Neither can match next to one of these, which end any word or tag.
FREE = frozenset(["", *'\0 \t\r\n.,;:!?"()[]<>/*-\xa0“”«»–—…'])
# "U.S.S.R." holds neither "US" nor "SR".
_INITIAL_BEFORE = regex.compile(r"(?<=\b\w\.)")
_INITIAL_AFTER = regex.compile(r"\.\w\b")
# Up to this length a name is easily spelt by accident across two words: "met a", "In Tel".
_SHORT_NAME = 5


def inside_tag(text: str, position: int) -> bool:
    """Whether a position lies within a hashtag or handle."""
    return _IN_TAG.match(text, position) is not None


def is_plain(name: Name) -> bool:
    """Whether the name's own letters and gaps spell it, in any case, wherever they stand `FREE`."""
    return name.case == "any" and not _has_stop(name.text)


def depends_on_place(name: Name, written: str) -> bool:
    """Whether `spells` looks beyond what is written even where that stands `FREE`."""
    is_dotted = "." in written and (name.case == "upper" or len(name.text) <= _SHORT_NAME)
    return is_dotted or name.text[0] == "."


def spells(name: Name, text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]`, which folds to the name and is whole words, stands for it."""
    written = text[start:end]
    if name.case == "upper" and not written.isupper():
        return False
    if name.case == "initial" and written[0].islower():
        return False
    if name.case == "tag" and not inside_tag(text, start + 1):
        return False
    preceding, following = text[start - 1 : start], text[end : end + 1]
    if preceding not in FREE and _BOUND_BEFORE.match(text, start):
        return False
    if following not in FREE and _BOUND_AFTER.match(text, end):
        return False
    if name.text[0] == "." and preceding != ".":
        return False
    is_dotted = name.case == "upper" and "." in written
    if is_dotted and (_INITIAL_BEFORE.match(text, start) or _INITIAL_AFTER.match(text, end)):
        return False
    return written == name.text or _gaps_are_harmless(name.text, written, following)


def _has_stop(text: str) -> bool:
    return "." in text or "," in text or "\n" in text


def _gaps_are_harmless(name: str, written: str, following: str) -> bool:
    if len(name) > _SHORT_NAME and not _has_stop(written):
        return True
    own_gaps = {len(fold(name[: gap.start()])): gap[0] for gap in _GAP.finditer(name)}
    is_short = len(name) <= _SHORT_NAME and _CASED.fullmatch(name)
    for gap in _GAP.finditer(written):
        before, after = written[: gap.start()], written[gap.end() :]
        place = len(fold(before))
        own = own_gaps.get(place, "")
        if _PARAGRAPH_BREAK.search(gap[0]):
            return False
        if "," in gap[0] and "," not in own and not _SUFFIX.fullmatch(after):
            return False
        ends_sentence = "." in gap[0] and "." not in own and any(map(str.isspace, gap[0]))
        if ends_sentence and (not _ABBREVIATION.search(before) or (is_short and following != ".")):
            return False
        # A short name splits only into initials, or where its own capitals do: "Jay Z".
        splits_there = name[place : place + 1].isupper() and not name.isupper()
        if is_short and not (splits_there or _INITIALS.fullmatch(written)):
            return False
    return True
