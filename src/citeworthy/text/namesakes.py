"""Telling apart targets that have the same name."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from citeworthy.model.records import Target
from citeworthy.text.folding import fold, slug
from citeworthy.text.passages import opening
from citeworthy.text.urls import canonical_url, site_of

_QUALIFIED = re.compile(r"(.*\S)[\s_]\(([^()]+)\)")
_ARTICLE = re.compile(r"\A\s*(the|an?)\s+", re.IGNORECASE)
_LONGEST_QUALIFIER = 32


def labels_of(targets: Iterable[Target]) -> dict[str, str]:
    """By id, a label such as "Mercury (planet)" for each target that shares its name."""
    by_name: defaultdict[str, dict[str, Target]] = defaultdict(dict)
    for target in targets:
        by_name[fold(target.name)][target.id] = target
    labels = {}
    for group in (list(each.values()) for each in by_name.values() if len(each) > 1):
        tried = ([qualify(each) for each in group] for qualify in _QUALIFIERS)
        distinct = next(each for each in tried if len(set(each)) == len(group))
        for target, qualifier in zip(group, distinct, strict=True):
            labels[target.id] = f"{target.name} ({qualifier})" if qualifier else target.name
    return labels


def is_same(known: Target, new: Target, *, is_looked_up: bool = False) -> bool:
    """Whether a new target is one that is known: it has its name, and nothing speaks against it.

    A description that the editor types counts against it, unless the known one's agrees.
    """
    if known.url and new.url:
        is_there = canonical_url(known.url) == canonical_url(new.url)
        return is_there and (is_looked_up or _has_name_of(known, new))
    if not _has_name_of(known, new) or (new.kind == "story" and known.kind != "story"):
        return False
    if known.description and new.description:
        return not descriptions_differ(known, new)
    if is_looked_up:
        return known.id == new.id
    if new.description or new.url:
        return False
    return not (known.aliases and new.aliases) or not set(known.aliases).isdisjoint(new.aliases)


def descriptions_differ(one: Target, other: Target) -> bool:
    """Whether each description says something that the other does not."""
    ours, theirs = (set(slug(each.description).split("-")) - {""} for each in (one, other))
    return bool(ours - theirs and theirs - ours)


def _has_name_of(known: Target, new: Target) -> bool:
    qualified = _QUALIFIED.fullmatch(known.name)
    names = (known.name, qualified[1]) if qualified else (known.name,)
    # Its id is all that is left of the name that it had at first.
    was_renamed = known.id != slug(known.name)
    return fold(new.name) in map(fold, names) or (was_renamed and known.id == new.id)


def _what_it_is(target: Target) -> str:
    if article := _QUALIFIED.fullmatch(unquote(target.url)):
        return article[2].replace("_", " ")
    said = opening(_ARTICLE.sub("", target.description), _LONGEST_QUALIFIER).rstrip(".")
    return said or (target.kind if target.kind != "entity" else site_of(target.url))


_QUALIFIERS: tuple[Callable[[Target], str], ...] = (_what_it_is, lambda target: target.id)
