"""Best first, but with no target or source crowding out the others."""

from collections.abc import Sequence

import numpy as np

# What each entry just above costs the next one from the same target, and from the same source.
_SAME_TARGET, _SAME_SOURCE = 0.75, 0.87
# The cost fades down the list, so a busy target's best still come before another's worst.
_FADE = 0.8
_VARIED = 500


def varied(
    scores: Sequence[float], targets: Sequence[str], sources: Sequence[str], limit: int
) -> list[int]:
    """The places of the first `limit` to show. Among equals, the later place comes first."""
    left = np.array(scores[::-1])
    groups = [np.unique(names[::-1], return_inverse=True)[1] for names in (targets, sources)]
    costs = np.log([_SAME_TARGET, _SAME_SOURCE])
    fatigue = np.zeros(len(left))
    order = []
    for _ in range(min(limit, len(left), _VARIED)):
        best = int(np.argmax(left * np.exp(fatigue)))
        order.append(best)
        left[best] = -1
        fatigue *= _FADE
        for group, cost in zip(groups, costs, strict=True):
            fatigue += cost * (group == group[best])
    rest = np.argsort(-left, kind="stable")[: min(limit, len(left)) - len(order)]
    return [len(left) - 1 - place for place in (*order, *rest.tolist())]
