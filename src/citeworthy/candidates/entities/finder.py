"""Candidates: the pairs of target and document that are worth grading."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

import regex

from citeworthy.candidates.entities.names import given_names, guessed_names
from citeworthy.index.names.documents import DocumentMatcher
from citeworthy.index.names.matcher import Found
from citeworthy.model.names import Case, Guess, Name
from citeworthy.model.records import Document, Mention, Target, Tie, is_post
from citeworthy.text.languages import is_common_word

Candidates = dict[str, list[Mention]]
"""One document's mentions, by target id. A story's own post may have none."""
Grounds = tuple[Candidates, dict[str, list[Tie]]]

_MOST_SHARING, _MOST_GUESSED = 3, 4
# Of one name in one text, and of it for all who bear it. More would tell nothing, and a short alias
# in a long text would cost many times the text's size.
_MOST_MENTIONS, _MOST_SHARED_MENTIONS = 100, 1_000
# Without their capitals these are mostly ordinary words: "shares" for Shares Inc, "on" for ON.
_TOLD_BY_CAPITALS = ("core", "surname", "forename", "initials")
# Not a surname or initials, which many people share.
_ACCOUNT_NAMES = ("", "variant", "form", "core")
# In "the Baltic coast" and "Ritz-Carlton" no person is meant.
_NO_FORENAME_AFTER = regex.compile(r"(?<=\b[Tt]he |\w-)")
_NEXT_CAPITALISED = regex.compile(r"(?:\s(?:[dv][aeio]n?|del?|al|bin))?[\s-](\p{Lu}\w*)")


class CandidateFinder:
    """Given and guessed names, the author, and the story that a post belongs to."""

    def __init__(self, targets: Iterable[Target]) -> None:
        self.targets = {target.id: target for target in targets}
        self._starts = {t.id: t.time.timestamp() for t in self.targets.values() if t.time}
        bearers: dict[tuple[str, Case, Guess | Literal[""]], list[str]] = {}
        for target in self.targets.values():
            for name in (*given_names(target), *guessed_names(target)):
                bearers.setdefault((name.text, name.case, name.guess), []).append(target.id)
        # A name that many bear, such as "Smith", is looked for once.
        self._bearers = {Name(ids[0], *spelling): ids for spelling, ids in bearers.items()}
        self._matcher = DocumentMatcher(self._bearers)

    def find(self, documents: Sequence[Document], arrivals: Sequence[float]) -> list[Candidates]:
        """Each document's candidates among the targets that existed when it arrived."""
        found = zip(documents, arrivals, self._matcher.find(documents), strict=True)
        return [self._gather(document, arrival, *each) for document, arrival, each in found]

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
        found = self._matcher.uninflected.find([name for t in changed for name in t.names])
        guesses = {name for each in found for _, _, name in each if name.weak}
        namesakes = {target for name in guesses for target in self._bearers[name]}
        return sorted(namesakes | ({target.id for target in changed} & self.targets.keys()))

    def _owners(self, accounts: set[str]) -> dict[str, list[str]]:
        """For each handle or display name, the entities whose name it opens with."""
        # As a handle, so that "AudiUK" and "VW_Mexico" are split into words.
        found = self._matcher.uninflected.find([f"@{name.lstrip('@')}" for name in accounts])
        return {
            account: [
                target
                for start, _, name in matches
                if start == 1 and name.guess in _ACCOUNT_NAMES
                for target in self._bearers[name]
                if self.targets[target].kind == "entity"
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

        named = {*candidates}
        test = applies if has_story or self._starts else None
        for in_title, matches in ((True, title), (False, text)):
            found = [
                each
                for each in matches
                if each[2].guess != "forename" or _stands_alone(document, in_title, each)
            ]
            for target, mention in self._mentions(found, in_title, test):
                candidates.setdefault(target, []).append(mention)
                if not mention.weak:
                    named.add(target)
        guessed = {target: each for target, each in candidates.items() if target not in named}
        if not is_post(document):
            guessed = {t: each for t, each in guessed.items() if _looks_named(document, each)}
        return {target: candidates[target] for target in sorted([*named, *_distinct(guessed)])}

    def _mentions(
        self, found: list[Found], in_title: bool, applies: Callable[[str], bool] | None
    ) -> Iterator[tuple[str, Mention]]:
        """Each target's longest matches, less any guess that lies within anyone's given name."""
        ends: dict[str, int] = {}
        counts: dict[Name, int] = {}
        given_end = 0
        for start, end, name in sorted(found, key=_longest_first):
            if name.guess and end <= given_end:
                continue
            bearers, count = self._bearers[name], counts.get(name, 0)
            if count >= _MOST_MENTIONS or count * len(bearers) >= _MOST_SHARED_MENTIONS:
                given_end = given_end if name.guess else max(given_end, end)
                continue
            counts[name] = count + 1
            mention = Mention(name.text, in_title, start, end, name.weak, name.guess)
            for target in filter(applies, bearers):
                if start >= ends.get(target, 0):
                    ends[target] = end
                    given_end = given_end if name.guess else max(given_end, end)
                    yield target, mention

    def _exists(self, target: str, time: float) -> bool:
        return target in self.targets and self._starts.get(target, time) <= time


def _account(document: Document) -> list[str]:
    account = document.account
    return [
        name for name in ((account.handle, account.name) if account else (document.author,)) if name
    ]


def _stands_alone(document: Document, in_title: bool, forename: Found) -> bool:
    """Whether a first name is no part of someone else's name. Headlines capitalise any word."""
    text = document.title if in_title else document.text
    if _NO_FORENAME_AFTER.match(text, forename[0]):
        return False
    following = _NEXT_CAPITALISED.match(text, forename[1])
    return not following or (in_title and is_common_word(following[1]))


def _looks_named(article: Document, guesses: list[Mention]) -> bool:
    """Whether an article's capitals show that one of some guesses is a name."""
    has_prose = bool(article.text) and not article.text.isupper()
    for mention in guesses:
        text = article.title if mention.in_title else article.text
        # A headline in capitals shows nothing, and the text below would repeat a real name.
        is_shouted = mention.in_title and text.isupper() and has_prose
        is_small = (
            text[mention.start].islower() and mention.name[0].isupper() and not text.islower()
        )
        if mention.guess not in _TOLD_BY_CAPITALS or not (is_shouted or is_small):
            return True
    return False


def _longest_first(found: Found) -> tuple[int, int, bool, str]:
    start, end, name = found
    return start, -end, name.guess != "", name.text


def _distinct(guessed: Candidates) -> list[str]:
    """Of those that rest on guesses alone, a few with guesses that few others share."""
    claims = Counter([(m.in_title, m.end) for mentions in guessed.values() for m in mentions])
    standings = {
        (not mentions[0].in_title, -len(mentions), mentions[0].start, target)
        for target, mentions in guessed.items()
        for mention in mentions
        if claims[mention.in_title, mention.end] <= _MOST_SHARING
    }
    return [standing[-1] for standing in sorted(standings)[:_MOST_GUESSED]]
