"""A story's picks: its best posts, by score, wording and response, no two of them alike."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import exp, sqrt
from typing import NamedTuple

from citeworthy.model.records import Article, Document, Target, Tie
from citeworthy.ranking.post_quality import post_qualities
from citeworthy.store.stories import Reaction
from citeworthy.text.analyser import analyse

# Sharing this much of their weighted terms, two posts say the same.
_ECHO = 0.6
_SAME_AUTHOR = 0.5
_LIKES_TO_A_REPLY = 3


class Response(NamedTuple):
    """What a post has drawn so far."""

    likes: int = 0
    replies: int = 0

    @property
    def amount(self) -> int:
        """Likes and replies together, in likes."""
        return self.likes + _LIKES_TO_A_REPLY * self.replies

    def lift(self, score: float) -> float:
        """A score with its odds raised by the square root of the response."""
        odds = sqrt(1 + self.amount) * score
        return odds / (odds + 1 - score)


class Qualities:
    """What a story's posts are worth by their words, in log-odds, by their documents' numbers."""

    def __init__(self, story: Target) -> None:
        self._articles = articles_of(story)
        self._rated: dict[int, float] = {}

    def rate(self, posts: Iterable[tuple[int, Document, Sequence[Tie]]]) -> None:
        """Rate those of some posts that are new."""
        if new := [each for each in posts if each[0] not in self._rated]:
            numbers, documents, ties = zip(*new, strict=True)
            qualities = post_qualities(documents, ties, self._articles)
            self._rated.update(zip(numbers, qualities, strict=True))

    def of(self, number: int) -> float:
        """A rated post's quality."""
        return self._rated[number]

    def adjust(self, number: int, score: float) -> float:
        """A rated post's score, with its quality added to the log-odds."""
        odds = exp(self._rated[number]) * score
        return odds / (odds + 1 - score)


def articles_of(story: Target | None) -> list[Article]:
    """What a story says: its own name and description, and then its articles."""
    return [Article(title=story.name, text=story.description), *story.articles] if story else []


def responses(posts: Sequence[Reaction]) -> dict[str, Response]:
    """Each post's response: what its source counts, or what the stream has shown if that is more.

    Someone who answers twice counts once, and an author does not answer themselves.
    """
    voices: defaultdict[str, set[str]] = defaultdict(set)
    for post in posts:
        for parent in filter(None, (post.reply_to, post.quote_of)):
            voices[parent].add(post.author or post.id)
    return {
        post.id: Response(post.likes, max(post.replies, len(voices[post.id] - {post.author})))
        for post in posts
    }


def varied(
    posts: Sequence[Document], scores: Sequence[float], cited: Sequence[Document], most: int
) -> dict[int, int]:
    """The places of the posts to show, in order, each with the number that only echo it.

    A post loses score as it resembles one that is already shown or cited.
    """
    terms = [each.bag.terms.tolist() for each in analyse([*posts, *cited])]
    spread = Counter(term for each in terms for term in each)
    # The story's own words are in most of its posts, and say less about any one of them.
    said = [{term: 1 / sqrt(spread[term]) for term in each} for each in terms]
    left = list(range(len(posts)))
    worth = list(scores)

    def set_aside_echoes(shown: Document, its_terms: Mapping[int, float]) -> int:
        before = len(left)
        for place in list(left):
            likeness = _likeness(said[place], its_terms)
            if likeness >= _ECHO:
                left.remove(place)
            elif shown.author and shown.author == posts[place].author:
                likeness = max(likeness, _SAME_AUTHOR)
            worth[place] = min(worth[place], scores[place] * (1 - likeness))
        return before - len(left)

    for post, its_terms in zip(cited, said[len(posts) :], strict=True):
        set_aside_echoes(post, its_terms)
    chosen: dict[int, int] = {}
    while left and len(chosen) < most:
        # A bare link says nothing to cite.
        best = max(left, key=lambda place: (bool(said[place]), worth[place]))
        left.remove(best)
        chosen[best] = set_aside_echoes(posts[best], said[best])
    return chosen


def _likeness(post: Mapping[int, float], shown: Mapping[int, float]) -> float:
    """The share of what a post says that another has said already."""
    total = sum(post.values())
    return sum(weight for term, weight in post.items() if term in shown) / total if total else 1.0
