"""Candidates: the pairs of target and document that are worth grading."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from citeworthy.matching.matcher import Found, Matcher
from citeworthy.matching.names import given_names, guessed_names
from citeworthy.records import Document, Mention, Target, Tie

Candidates = dict[str, list[Mention]]
"""One document's mentions, by target id. A story's own post may have none."""
Grounds = tuple[Candidates, dict[str, list[Tie]]]

_MOST_SHARING, _MOST_GUESSED = 3, 6
# Not a surname or initials, which many people share.
_ACCOUNT_NAMES = ("", "variant", "form", "core")


class CandidateFinder:
    """Given and guessed names, the author, and the story that a post belongs to."""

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

    def grounds(self, documents: Sequence[Document], arrivals: Sequence[float]) -> list[Grounds]:
        """Those candidates, and each document's ties to the entities whose account posted it."""
        owners = self._owners({name for document in documents for name in _account(document)})
        ties = [
            {
                target: [Tie("author")]
                for name in _account(document)
                for target in owners[name]
                if self._exists(target, arrival)
            }
            for document, arrival in zip(documents, arrivals, strict=True)
        ]
        return list(zip(self.find(documents, arrivals), ties, strict=True))

    def affected_by(self, changed: Sequence[Target]) -> list[str]:
        """The watched ones among `changed`, and those with a surname inside one of their names."""
        found = self._matcher.find([name for target in changed for name in target.names])
        namesakes = {name.target for each in found for _, _, name in each if name.weak}
        return sorted(namesakes | ({target.id for target in changed} & self.targets.keys()))

    def _owners(self, accounts: set[str]) -> dict[str, list[str]]:
        """For each handle or display name, the entities whose name it opens with."""
        # As a handle, so that "AudiUK" and "VW_Mexico" are split into words.
        found = self._matcher.find([f"@{account.lstrip('@')}" for account in accounts])
        return {
            account: [
                name.target
                for start, _, name in matches
                if start == 1
                and name.guess in _ACCOUNT_NAMES
                and self.targets[name.target].kind == "entity"
            ]
            for account, matches in zip(accounts, found, strict=True)
        }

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
                mention = Mention(name.text, in_title, start, end, name.weak, name.guess)
                candidates.setdefault(name.target, []).append(mention)
        return _without_vague_guesses(candidates)

    def _exists(self, target_id: str, time: float) -> bool:
        target = self.targets.get(target_id)
        return target is not None and (target.time is None or target.time.timestamp() <= time)


def _account(document: Document) -> list[str]:
    account = document.account
    return [
        name for name in ((account.handle, account.name) if account else (document.author,)) if name
    ]


def _without_vague_guesses(candidates: Candidates) -> Candidates:
    """Of those that rest on guesses alone, keep a few, with guesses that few others share."""
    guessed = [
        t for t, mentions in candidates.items() if mentions and all(m.weak for m in mentions)
    ]
    claims = Counter((m.in_title, m.end) for target in guessed for m in candidates[target])

    def is_distinct(target: str) -> bool:
        return any(claims[m.in_title, m.end] <= _MOST_SHARING for m in candidates[target])

    def standing(target: str) -> tuple[bool, int, int, str]:
        first = candidates[target][0]
        return not first.in_title, -len(candidates[target]), first.start, target

    dropped = {*guessed} - {*sorted(filter(is_distinct, guessed), key=standing)[:_MOST_GUESSED]}
    return {target: candidates[target] for target in sorted(candidates.keys() - dropped)}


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
