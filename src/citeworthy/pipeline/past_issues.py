"""Recording the issues that the editor made elsewhere as closed editions."""

from bisect import bisect_left
from collections.abc import Iterable

from msgspec.structs import replace

from citeworthy.formats.datasets import Dataset
from citeworthy.model.editions import PastIssue
from citeworthy.model.records import DAY, Judgment
from citeworthy.store import Store
from citeworthy.store.editions import Contents, KeptItem, StoredEditions

# An edition that was closed here and read back from its site is still one edition.
_PUBLISHED_WITHIN = 7 * DAY


def record_past_issues(store: Store, issues: Iterable[PastIssue]) -> int:
    """Add an edition for each issue, inside the caller's transaction. Tell how many are new.

    Issues with one deadline are one edition, and one that is there already gains the citations
    that it lacks. No judgment is made: which target a citation is for is the caller's to say.
    """
    stored = StoredEditions(store.database.connection)
    known = {each.deadline: each for each in stored.closed()}
    made_here = [
        (each.deadline, stored.roles(each.number))
        for each in known.values()
        if not stored.contents(each.number).made_elsewhere
    ]
    added = 0
    for issue in sorted(issues, key=lambda issue: issue.deadline):
        deadline = issue.deadline.timestamp()
        if any(
            abs(deadline - ended) < _PUBLISHED_WITHIN
            and 2 * sum(roles.get(id) == "cited" for id in issue.cited) > len(issue.cited)
            for ended, roles in made_here
        ):
            continue
        former = known.get(deadline)
        contents = stored.contents(former.number) if former else Contents(made_elsewhere=True)
        had = contents.roles()
        new = tuple(KeptItem(id) for id in dict.fromkeys(issue.cited) if had.get(id) != "cited")
        contents = replace(
            contents, title=contents.title or issue.title, items=contents.items + new
        )
        if former is None:
            published = (issue.published or issue.deadline).timestamp()
            known[deadline] = stored.add(contents, deadline, published, ())
            added += 1
        elif new:
            stored.amend(former, contents)
    return added


def issues_of(dataset: Dataset, judgments: Iterable[Judgment]) -> list[PastIssue]:
    """A dataset's editions. Each cites the hits judged between its deadline and the next."""
    deadlines = list(dataset.deadlines())
    hits: list[list[Judgment]] = [[] for _ in deadlines]
    for judgment in judgments:
        if judgment.time and dataset.settings.is_hit(judgment.grade):
            place = bisect_left(deadlines, judgment.time) - 1
            # One made at the very moment of the next deadline was not known before it.
            if place >= 0 and judgment.time not in deadlines[place + 1 : place + 2]:
                hits[place].append(judgment)
    return [
        PastIssue(
            deadline,
            tuple(each.document for each in cited),
            published=max((each.time for each in cited if each.time), default=None),
        )
        for deadline, cited in zip(deadlines, hits, strict=True)
    ]
