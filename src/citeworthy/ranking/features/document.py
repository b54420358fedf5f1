"""Features of the document alone. They may be worked out before it arrives."""

import re
from functools import partial
from math import nan

from citeworthy.candidates.pairs import Arrival
from citeworthy.ranking.features.phrases import bands, count, either
from citeworthy.ranking.features.registry import declare_feature
from citeworthy.text.tokens import LINK

feature = partial(declare_feature, "document")

_NUMBER = re.compile(r"\d[\d,.]*")
_LIST_ITEM = re.compile(r"\n[ \t]*(?:[-*•]|\d+[.)]|#+) ")


@feature(
    bands(
        lambda n: f"short ({count(n, 'word')})",
        80,
        None,
        300,
        lambda n: f"long ({count(n, 'word')})",
    ),
    portable=True,
)
def length(e: Arrival) -> float:
    """Words in the text, without quoted lines."""
    return e.analysis.body_length


@feature(either(None, "has no headline"))
def title_length(e: Arrival) -> float:
    """Words in the headline."""
    return e.analysis.title_length


@feature(either(lambda n: f"has {count(n, 'link')}", "has no links"), portable=True)
def links(e: Arrival) -> float:
    """Links, in the text or attached."""
    return len({*e.document.links, *LINK.findall(e.analysis.own_text)})


@feature(bands(None, 0.05, "full of figures"))
def figures(e: Arrival) -> float:
    """Numbers for each word."""
    return len(_NUMBER.findall(e.analysis.own_text)) / (e.analysis.body_length + 1)


@feature(either(lambda n: f"asks {count(n, 'question')}"))
def questions(e: Arrival) -> float:
    """Question marks in the headline and text."""
    return e.document.title.count("?") + e.analysis.own_text.count("?")


@feature(bands(None, 0.05, "quotes another post", 0.5, "mostly quotes other posts"))
def quoted_share(e: Arrival) -> float:
    """Share of the text that is in lines quoted with ">"."""
    return 1 - len(e.analysis.own_text) / len(e.document.text) if e.document.text else nan


@feature(either("set out with lists or headings"))
def list_items(e: Arrival) -> float:
    """Lines that begin a list item or a heading."""
    return len(_LIST_ITEM.findall(f"\n{e.analysis.own_text}"))
