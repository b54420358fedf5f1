"""Candidates: the pairs of target and document that are worth grading."""

from collections.abc import Iterable, Iterator, Sequence

from citeworthy.matching.matcher import Found, Matcher
from citeworthy.matching.names import given_names, guessed_names
from citeworthy.records import Document, Mention, Target

Candidates = dict[str, list[Mention]]
"""One document's mentions, by target id. A story's own post may have none."""


class CandidateFinder:
    """Casts the net wide: given names, guessed names, and the story that a post belongs to."""

    def __init__(self, targets: Iterable[Target]) -> None:
        self.targets = {target.id: target for target in targets}
        self._matcher = Matcher(
            name
            for target in self.targets.values()
            for name in (*given_names(target), *guessed_names(target))
        )

    def find(self, documents: Sequence[Document], arrivals: Sequence[float]) -> list[Candidates]:
        """Each document's candidates among the targets that existed when it arrived."""
        titles = self._matcher.find([document.title for document in documents])
        texts = self._matcher.find([document.text for document in documents])
        return [
            self._gather(*each) for each in zip(documents, arrivals, titles, texts, strict=True)
        ]

    def affected_by(self, changed: Sequence[Target]) -> list[str]:
        """The watched ones among `changed`, and those with a surname inside one of their names."""
        found = self._matcher.find([name for target in changed for name in target.names])
        namesakes = {name.target for each in found for _, _, name in each if name.weak}
        return sorted(namesakes | ({target.id for target in changed} & self.targets.keys()))

    def _gather(
        self, document: Document, arrival: float, title: list[Found], text: list[Found]
    ) -> Candidates:
        # The first document after a long gap is ahead of the clock, and may open a new story.
        time = max(arrival, document.time.timestamp())
        has_story = self._exists(document.story, time)
        candidates: Candidates = {document.story: []} if has_story else {}

        def applies(target: str) -> bool:
            # A post that belongs to one story only happens to hold the name of another.
            is_rival = (
                has_story and self.targets[target].kind == "story" and target != document.story
            )
            return not is_rival and self._exists(target, time)

        for in_title, found in ((True, title), (False, text)):
            for start, end, name in _without_overlaps([f for f in found if applies(f[2].target)]):
                mention = Mention(name.text, in_title, start, end, name.weak)
                candidates.setdefault(name.target, []).append(mention)
        return dict(sorted(candidates.items()))

    def _exists(self, target_id: str, time: float) -> bool:
        target = self.targets.get(target_id)
        return target is not None and (target.time is None or target.time.timestamp() <= time)


def _without_overlaps(found: list[Found]) -> Iterator[Found]:
    """Keep each target's longest matches; drop a guess that lies within anyone's given name."""
    ends: dict[str, int] = {}
    given_end = 0
    for start, end, name in sorted(found, key=lambda f: (f[0], -f[1], f[2].weak, f[2].text)):
        if start < ends.get(name.target, 0) or (name.weak and end <= given_end):
            continue
        ends[name.target] = end
        if not name.weak:
            given_end = max(given_end, end)
        yield start, end, name
