"""What a publication passed over. From citations alone, a ranker learns to suggest everything."""

from bisect import bisect_right
from collections.abc import Container, Iterator, Mapping

from citeworthy.records import DAY, Target
from citeworthy.store.passed_over import PassedOver

_LONGEST_GAP = 35 * DAY
_FIRST_ISSUE = 7 * DAY


def passed_over(
    stored: PassedOver,
    targets: list[Target],
    issues: Mapping[str, set[float]],
    linked: Container[str],
) -> Iterator[tuple[str, str, float]]:
    """Each open candidate that was not `linked`, with its target and the issue that left it out.

    `issues` holds the times of publication that speak for each target.
    """
    # A story is over soon, so the stories that were never cited are most of what was left out.
    of_stories = sorted(
        {t for each in targets if each.kind == "story" for t in issues.get(each.id, ())}
    )
    for target in targets:
        times = of_stories if target.kind == "story" else sorted(issues.get(target.id, ()))
        if not times:
            continue
        for document, dated in stored.unjudged(target.id, times[0] - _FIRST_ISSUE, times[-1]):
            place = bisect_right(times, dated)
            # After a long gap there may have been issues that were not given.
            is_regular = place > 0 and times[place] - times[place - 1] <= _LONGEST_GAP
            if (is_regular or times[place] - dated <= _FIRST_ISSUE) and document not in linked:
                yield document, target.id, times[place]
