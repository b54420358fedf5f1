"""How a name is written and what stands next to it, as strings to hash."""

from functools import lru_cache
from typing import NamedTuple

import regex

from citeworthy.candidates.pairs import Pair

_TOKEN = regex.compile(r"\w+|[^\w\s]")
_IN_TAG = regex.compile(r"([#@])(\w*)$")
_REST_OF_WORD = regex.compile(r"\w*")
_CHARACTERS_READ = 60
_MENTIONS_READ = 3
_START, _END = "^", "$"


class MentionContext(NamedTuple):
    """The neighbouring `words`, and `forms` that many mentions share, such as capitalisation."""

    words: list[str]
    forms: list[str]


@lru_cache(maxsize=1)
def mention_context(pair: Pair) -> MentionContext:
    """The two tokens on either side of the first few mentions, and how each is written."""
    words, forms = context = MentionContext([], [])
    for mention in () if pair.is_member else pair.mentions[:_MENTIONS_READ]:
        text = pair.text_of(mention)
        before = text[max(0, mention.start - _CHARACTERS_READ) : mention.start]
        after = text[mention.end : mention.end + _CHARACTERS_READ]
        far_left, left = [_START, _START, *_TOKEN.findall(before)][-2:]
        right, far_right = [*_TOKEN.findall(after), _END, _END][:2]
        for place, token in (("-2", far_left), ("-1", left), ("+1", right), ("+2", far_right)):
            (forms if token in (_START, _END) else words).append(f"{place} {token.lower()}")
        written = "".join(map(_shape, text[mention.start : mention.end].split()))
        forms += [f"-1 shape {_shape(left)}", f"+1 shape {_shape(right)}"]
        forms += [f"name {mention.name}", f"written {written}"]
        if tag := _IN_TAG.search(before):
            forms.append(f"tag {tag[1]} {bool(tag[2])}")
            words.append(f"tag {tag[0]}{''.join(_REST_OF_WORD.findall(after)[:1])}".lower())
    return context


def _shape(token: str) -> str:
    first = token[0]
    if first.isupper():
        return "AA" if token.isupper() and len(token) > 1 else "Aa"
    return "a" if first.isalpha() else "0" if first.isdigit() else token
