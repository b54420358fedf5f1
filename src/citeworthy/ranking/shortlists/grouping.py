"""Grouping a period's documents into items: threads, stories and sets of copies."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from citeworthy.model.editions import PeriodDocument
from citeworthy.model.records import DAY
from citeworthy.text.urls import canonical_url

Group = list[PeriodDocument]

_CROSS_POSTED_WITHIN = 3 * DAY
_SHORTEST_DISTINCT_TITLE = 15


def group_documents(documents: Sequence[PeriodDocument]) -> tuple[list[Group], dict[str, set[str]]]:
    """The items, and by each document's id those who link to it. Both keep the order of time."""
    canonical = cache(canonical_url)
    at_address = {each.address: each for each in reversed(documents) if each.address}
    key_of: dict[str | int, str] = {}
    groups: defaultdict[str, Group] = defaultdict(list)
    linkers: defaultdict[str, set[str]] = defaultdict(set)
    opened: dict[tuple[str, str], PeriodDocument] = {}
    for each in documents:
        addresses = [canonical(link) for link in each.links]
        for address in addresses:
            linked = at_address.get(address)
            if linked and (linked.author != each.author or not each.author) and linked is not each:
                linkers[linked.id].add(each.author or each.id)
        key = each.story or key_of.get(each.parent) or key_of.get(each.thread)
        if not key and each.is_post and not each.title and not each.parent and addresses:
            # A post that shares a link is a comment on it, whether or not the page is here.
            shared = at_address.get(addresses[0])
            key = (shared.story or key_of.get(shared.id, shared.id)) if shared else addresses[0]
        key = key or each.thread or each.parent or key_of.get(each.original) or each.id
        # One announcement that was sent to two lists is one item.
        is_titled_post = each.is_post and len(each.title) >= _SHORTEST_DISTINCT_TITLE
        if is_titled_post and each.author and key not in groups and key not in key_of:
            first = opened.setdefault((each.author, each.title.casefold()), each)
            if first is not each and _is_cross_post(each, first):
                key_of[key] = key_of[first.id]
        key = key_of.get(key, key)
        key_of[each.id] = key
        key_of.setdefault(each.original, key)
        if each.thread:
            key_of.setdefault(each.thread, key)
        groups[key].append(each)
    return list(groups.values()), linkers


def _is_cross_post(post: PeriodDocument, first: PeriodDocument) -> bool:
    """For posts with one author and title. Each list adds its own footer to the text."""
    is_soon = post.time - first.time < _CROSS_POSTED_WITHIN
    return is_soon and abs(post.length - first.length) <= 0.1 * first.length
