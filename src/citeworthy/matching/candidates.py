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

    def _gather(
        self, document: Document, arrival: float, title: list[Found], text: list[Found]
    ) -> Candidates:
        candidates: Candidates = {}
        if document.story in self.targets and self._applies(document.story, document, arrival):
            candidates[document.story] = []
        for in_title, found in ((True, title), (False, text)):
            applicable = [f for f in found if self._applies(f[2].target, document, arrival)]
            for start, end, name in _without_overlaps(applicable):
                mention = Mention(name.text, in_title, start, end, name.weak)
                candidates.setdefault(name.target, []).append(mention)
        return dict(sorted(candidates.items()))

    def _applies(self, target_id: str, document: Document, arrival: float) -> bool:
        target = self.targets[target_id]
        if target.time is not None and arrival < target.time.timestamp():
            return False
        # A post that is known to belong to one story only happens to hold the name of another.
        return target.kind == "entity" or document.story in ("", target_id)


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
