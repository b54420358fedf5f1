"""Cutting a stream into batches that fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

BATCH_SIZE = 500
_HEAVIEST = 4_000_000


def batches(
    items: Iterable[T], size: int = BATCH_SIZE, *, weigh: Callable[[T], int] = lambda _: 0
) -> Iterator[list[T]]:
    """Lists of `size` items, or of fewer where `weigh` finds millions of characters in them."""
    batch: list[T] = []
    weight = 0
    for item in items:
        batch.append(item)
        weight += weigh(item)
        if len(batch) >= size or weight >= _HEAVIEST:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
