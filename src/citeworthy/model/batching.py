"""Cutting a stream into batches that fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

BATCH_SIZE = 500
_HEAVIEST = 4_000_000
_BATCHES_A_STEP = 20


def batches(
    items: Iterable[T],
    size: int = BATCH_SIZE,
    *,
    weigh: Callable[[T], int] = lambda _: 0,
    growth: int = 1,
) -> Iterator[list[T]]:
    """Lists of `size` items, or of fewer where `weigh` finds millions of characters in them.

    In a long stream they become, step by step, `growth` times as long.
    """
    batch: list[T] = []
    weight, done, most = 0, 0, size
    for item in items:
        batch.append(item)
        weight += weigh(item)
        if len(batch) >= most or weight >= _HEAVIEST:
            yield batch
            batch, weight, done = [], 0, done + 1
            most = size * min(growth, 1 + done // _BATCHES_A_STEP)
    if batch:
        yield batch
