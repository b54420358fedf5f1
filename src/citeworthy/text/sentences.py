"""Sentence splitting for any script, with positions in the original text."""

from collections.abc import Iterator

import regex

Span = tuple[int, int]
"""A start and an end, counted in characters."""

# Closing quotes, brackets and footnote marks such as "[12]" belong to the sentence before them.
_CLOSERS = r"(?:[\"'”’“»«)\]」』）*_]|\[\w{1,3}\]){0,8}+"
# What `str.strip` takes for white space.
_SPACE = r"[\s\x1c-\x1f]*+"
_POSSIBLE_END = regex.compile(rf"\n{_SPACE}|([\p{{Sentence_Terminal}}…]++)({_CLOSERS})({_SPACE})")
_NEEDS_SPACE = ".!?…．"
_LAST_WORD = regex.compile(r"(?r)[\p{L}\p{M}\p{N}.]{0,20}")
_NEXT_WORD = regex.compile(r"[\p{P}\p{S} ]{0,6}+(\w{0,20})")
_INITIALS = regex.compile(r"(?:\p{L}{1,2}\.)*[\p{L}--\p{Lo}]", regex.V1)
# "1." opens a list item, and German writes its ordinals so: "am 3. Oktober".
_ORDINAL = regex.compile(r"(?<=(?:^|\n)[ \t>]{0,8}\d{1,3}|\b(?i:[ai]m|de[mnrs]|vom|zum) \d\d?)\.")
_LIST_ITEM = regex.compile(r"(?:[-*+•·–—]|#{1,6}|\d{1,3}[.)]|[a-z]\)|\[\d{1,3}\]:?)[ \t]|\||```")
_QUOTE_MARKS = regex.compile(r"[> \t]{0,40}")
# Mail and wire copy are wrapped at a width between these.
_NARROWEST_WRAP, _WIDEST_WRAP = 50, 100
_LONGEST_UNKNOWN_ABBREVIATION = 4

_TITLES = frozenset(
    """
    mr mrs ms messrs dr prof st mt ft sen rep gov gen lt col sgt capt cmdr adm maj rev hon pres
    vs cf e.g i.e viz approx ca bzw vgl ggf sog hr mme mlle sra srta dott sig avv ul
    ул им св проф акад тов
    """.split()  # noqa: SIM905
)
_BEFORE_NUMBERS = frozenset(
    """
    no nos nr vol pp fig figs eq art sec ch est jan feb mar apr jun jul aug sep sept oct nov dec
    """.split()  # noqa: SIM905
)
# These may also end a sentence, as initials may.
_SUFFIXES = frozenset({"inc", "corp", "co", "ltd", "bros", "jr", "sr", "al", "dept", "univ"})
_OPENERS = frozenset(
    """
    The This That These Those There It Its He She They We You His Her Their Our But And However
    In On At As If When While After For Some What
    """.split()  # noqa: SIM905
)


def sentence_spans(text: str) -> Iterator[Span]:
    """Yield the span of each sentence, without the white space around it.

    A heading or list item is a sentence, and a hard-wrapped line break ends none. The text is read
    only as far as spans are asked for.
    """
    start = len(text) - len(text.lstrip())
    for found in _POSSIBLE_END.finditer(text, start):
        if _ends_sentence(text, found):
            sentence = text[start : found.end()].rstrip()
            yield start, start + len(sentence)
            start = found.end()
    if rest := text[start:].rstrip():
        yield start, start + len(rest)


def sentences(text: str) -> list[str]:
    """The sentences of a text, each on one line."""
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]


def _ends_sentence(text: str, found: regex.Match[str]) -> bool:
    marks, closers, space = found.groups("")
    if "\n" in found[0] and not _is_wrapped(text, text.index("\n", found.start()), found.end()):
        return True
    if not marks:
        return False
    if marks[-1] not in _NEEDS_SPACE:
        # Japanese goes on after a quotation: 「はい。」と言った。
        return not (closers and text.startswith("と", found.end()))
    if not space:
        return False
    word = _matched(_LAST_WORD.match(text, 0, found.start()))
    following = _matched(_NEXT_WORD.match(text, found.end()), 1)
    if following[:1].islower():
        # Posts do without capitals, but 'etc. and', 'Yahoo! said' and '"Why?" he asked' go on.
        is_word = len(word) > _LONGEST_UNKNOWN_ABBREVIATION and not _is_abbreviation(word)
        return not closers and (marks == "?" or (marks == "." and is_word))
    if marks != "." or closers:
        return True
    if word.isdigit():
        return not _ORDINAL.match(text, found.start())
    if _is_abbreviation(word):
        return word.lower() not in _TITLES and following in _OPENERS
    return not (following[:1].isdigit() and word.lower() in _BEFORE_NUMBERS)


def _is_abbreviation(word: str) -> bool:
    return word.lower() in _TITLES or word.lower() in _SUFFIXES or bool(_INITIALS.fullmatch(word))


def _is_wrapped(text: str, line_end: int, following: int) -> bool:
    """Whether a line was broken only to fit a width. The next one's text starts at `following`."""
    if text.count("\n", line_end, following) > 1:
        return False
    line = text[max(0, line_end - _WIDEST_WRAP - 1) : line_end].rpartition("\n")[2]
    next_line = text[following : following + _WIDEST_WRAP + 1].partition("\n")[0]
    quotes, next_quotes = (_matched(_QUOTE_MARKS.match(each)) for each in (line, next_line))
    rest = next_line[len(next_quotes) :].rstrip()
    if not rest or quotes.count(">") != next_quotes.count(">") or _LIST_ITEM.match(rest):
        return False
    if line.startswith("#") or not line[len(quotes) :].strip():
        return False
    if rest[0].islower() and not rest.startswith("http"):
        return True
    is_full = len(line) + len(rest.split()[0]) >= _NARROWEST_WRAP
    return is_full and max(len(line), len(next_line)) <= _WIDEST_WRAP


def _matched(found: regex.Match[str] | None, group: int = 0) -> str:
    return found[group] if found else ""
