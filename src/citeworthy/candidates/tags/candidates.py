"""The tags that a post might bear, and what speaks for each."""

from bisect import bisect_left
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from citeworthy.candidates.tags.index import NOBODY, Floats, PostIndex
from citeworthy.candidates.tags.postings import Ints
from citeworthy.candidates.tags.posts import Post, is_pair, stems_of_tag
from citeworthy.model.records import DAY, HOUR

# These bounds keep the work for a post the same however long the history is.
_POSTS_A_TERM = 150
_COMMONEST_SHARE = 0.06
_NEIGHBOURS = 100
_OWN_POSTS = 300
_RECENT_POSTS = 1_500
_CANDIDATES = 40

_WORDS_A_TAG = 6
_PAIR_WEIGHT = 0.5
_YEAR = 365 * DAY
_TINY = 1e-9


class Uses(NamedTuple):
    """Tags on some earlier posts, use by use."""

    posts: Ints
    tags: Ints
    ages: Floats


class Candidates:
    """A post's likeliest `tags`, from the posts of the index that are numbered below `before`.

    Similar posts, single terms, the author's habits, the trend among like-minded authors and the
    post's own letters each give out votes. `guesses` is each tag's share of them. `circle` is the
    accounts that the author follows, in order.
    """

    def __init__(self, index: PostIndex, post: Post, before: int, circle: Ints) -> None:
        self._index = index
        self._post = post
        self._before = before
        self._author = index.author_numbers.get(post.author, NOBODY)
        self._own = self._uses(index.by_author(self._author, before, _OWN_POSTS))
        self._recent = self._uses(np.arange(max(0, before - _RECENT_POSTS), before))
        self._recent_authors = index.authors(self._recent.posts)
        accounts = index.accounts(self._recent_authors)
        self._followed = np.append(circle, -2)[circle.searchsorted(accounts)] == accounts
        self._search()
        self._kinship = self._find_kinship()
        self._spelled = self._find_spelled()
        self.tags, self.guesses = self._choose()
        self._slots = np.full(len(index.tags), len(self.tags))
        self._slots[self.tags] = np.arange(len(self.tags))

    def evidence(self, tag: int) -> list[int]:
        """Earlier posts with a tag: similar ones, then the author's own, then the latest."""
        near = self._near.tags == tag
        similar = self._near.posts[near][np.argsort(-self._similarity[near], kind="stable")]
        posts = self._index.tags[tag].posts
        end = bisect_left(posts, self._before)
        own = self._own.posts[self._own.tags == tag][::-1]
        return [*similar.tolist(), *own.tolist(), *reversed(posts[max(0, end - 20) : end])]

    def features(self) -> dict[str, Floats]:
        """Each feature's value for each tag."""
        values = self._of_tags()
        values |= self._of_neighbours() | self._of_terms(values["uses"])
        values |= self._of_habits() | self._of_trend()
        values["guess"] = self.guesses
        values["votes_a_use"] = values["votes"] / np.sqrt(values["uses"])
        for name in (
            "votes",
            "nearest",
            "fresh_votes",
            "term_votes",
            "fresh_terms",
            "profile",
            "guess",
            "kin_day",
            "own_term_votes",
        ):
            values[f"{name}_of_best"] = values[name] / (values[name].max() + _TINY)
        values["terms"] = np.full(len(self.tags), len(self._post.terms), float)
        return values

    def _uses(self, posts: Ints) -> Uses:
        which, tags = self._index.uses(posts)
        return Uses(posts[which], tags, self._post.time - self._index.times(posts)[which])

    def _search(self) -> None:
        index, terms = self._index, self._post.terms
        commonest = max(_POSTS_A_TERM, self._before * _COMMONEST_SHARE)
        found = index.postings.find(terms, self._before, _POSTS_A_TERM, commonest)
        # Not `DocumentFrequencies`: an old post is asked about with the counts of its own time.
        self._idf = np.log((self._before + 2) / (found.frequencies + 1))
        self._weights = self._idf * np.where(is_pair(terms), _PAIR_WEIGHT, 1)
        self._frequencies = found.frequencies
        self._read = np.minimum(found.frequencies, _POSTS_A_TERM)
        # Holidays and anniversaries come round, so a post from this time last year is fresh again.
        ages = self._post.time - index.times(found.posts)
        ages = np.minimum(ages, np.abs(ages - _YEAR) + 2 * DAY)
        which, tags = index.uses(found.posts)
        self._shared = Uses(found.posts[which], tags, ages[which])
        self._shared_terms = found.terms[which]

        shares = self._weights * self._idf
        firsts = _run_starts(found.posts)
        posts, ages = found.posts[firsts], ages[firsts]
        overlap = np.add.reduceat((shares / (shares.sum() + _TINY))[found.terms], firsts)
        similarity = overlap * np.sqrt((len(terms) + 10) / (index.lengths(posts) + 10))
        best = _top(similarity * (1 + 1 / (1 + ages / (3 * DAY))), _NEIGHBOURS)
        which, tags = index.uses(posts[best])
        self._near = Uses(posts[best][which], tags, ages[best][which])
        self._similarity = similarity[best][which]

    def _find_kinship(self) -> Floats:
        """For each recent use, how much its author's tags are like those of the post's author."""
        recent, authors = self._recent.tags, self._recent_authors
        own = self._totals(self._own.tags, 1 / (1 + self._own.ages / (60 * DAY)))[recent]
        shared = np.sqrt(own / np.bincount(recent)[recent])
        kinship = (np.bincount(authors, shared) / (np.bincount(authors) + 3))[authors]
        return np.where((authors != self._author) & (authors != NOBODY), kinship**2, 0.0)

    def _find_spelled(self) -> list[int]:
        words, numbers = self._post.words, self._index.tag_numbers
        runs = (accumulate(words[start : start + _WORDS_A_TAG]) for start in range(len(words)))
        known = (numbers[run] for some in runs for run in some if run in numbers)
        return [tag for tag in dict.fromkeys(known) if self._count(tag)]

    def _count(self, tag: int) -> int:
        return bisect_left(self._index.tags[tag].posts, self._before)

    def _choose(self) -> tuple[Ints, Floats]:
        near, shared, own, recent = self._near, self._shared, self._own, self._recent
        by_term = (self._weights / (self._read + 2))[self._shared_terms]
        fresh = 1 / (1 + recent.ages / (3 * HOUR)) ** 2
        counts = np.array([self._count(tag) for tag in self._spelled], float)
        letters = np.array([len(self._index.tags[tag].identity) for tag in self._spelled], float)
        votes = (
            (0.4, near.tags, self._similarity**3 * (0.2 + 1 / (1 + near.ages / (7 * DAY)))),
            (0.25, shared.tags, by_term * (0.2 + 1 / (1 + shared.ages / (7 * DAY)))),
            (0.15, own.tags, 1 / (1 + own.ages / (7 * DAY))),
            (0.1, recent.tags, fresh * (1 + self._followed)),
            (0.05, recent.tags, self._kinship / (1 + recent.ages / DAY)),
            (0.05, np.array(self._spelled, np.int64), np.log1p(counts) * letters**2),
        )
        guesses = self._totals(
            np.concatenate([tags for _, tags, _ in votes]),
            np.concatenate([each * (say / (each.sum() + _TINY)) for say, _, each in votes]),
        )
        known = (guesses > 0).nonzero()[0]
        best = known[_top(guesses[known], _CANDIDATES)]
        names = [self._index.tags[tag].identity for tag in best.tolist()]
        best = best[np.lexsort((names, -guesses[best]))[:_CANDIDATES]]
        return best, guesses[best]

    def _totals(self, tags: Ints, weights: Floats) -> Floats:
        return np.asarray(np.bincount(tags, weights, len(self._index.tags)), float)

    def _sum(self, slots: Ints, weights: ArrayLike | None = None) -> Floats:
        return np.asarray(np.bincount(slots, weights, len(self.tags) + 1)[:-1], float)

    def _max(self, slots: Ints, values: Floats) -> Floats:
        most = np.zeros(len(self.tags) + 1)
        np.maximum.at(most, slots, values)
        return most[:-1]

    def _of_tags(self) -> dict[str, Floats]:
        post, tags = self._post, [self._index.tags[number] for number in self.tags.tolist()]
        uses = [bisect_left(tag.posts, self._before) for tag in tags]
        landmarks = [
            (tag.posts[0], tag.posts[n // 2], tag.posts[max(0, n - 3)], tag.posts[n - 1])
            for tag, n in zip(tags, uses, strict=True)
        ]
        first, middle, third_last, last = (post.time - self._index.times(np.array(landmarks))).T
        stems, letters = set(post.stems), "".join(post.words)
        parts = [stems_of_tag(tag.spelling, post.language) for tag in tags]
        present = np.array([len(stems.intersection(some)) for some in parts], float)
        spelled = self._sum(self._slots[self._spelled])
        return {
            "uses": np.array(uses, float),
            "first_use": first / DAY,
            "middle_use": middle / DAY,
            "third_last_use": third_last / DAY,
            "last_use": last / DAY,
            "letters": np.array([len(tag.identity) for tag in tags], float),
            "spelled": spelled + np.array([tag.identity in letters for tag in tags]),
            "share_present": present / np.array([len(some) or 1 for some in parts]),
        }

    def _of_neighbours(self) -> dict[str, Floats]:
        slots, similarity, ages = self._slots[self._near.tags], self._similarity, self._near.ages
        is_own = (self._index.authors(self._near.posts) == self._author) & (self._author != NOBODY)
        squares = similarity**2
        votes = self._sum(slots, squares)
        return {
            "votes": votes,
            "vote_share": votes / (squares.sum() + _TINY),
            "neighbours": self._sum(slots),
            "nearest": self._max(slots, similarity),
            "fresh_votes": self._sum(slots, squares / (1 + ages / DAY)),
            "fresh_nearest": self._max(slots, similarity / (1 + ages / (2 * DAY))),
            "own_votes": self._sum(slots, squares * is_own),
            "own_nearest": self._max(slots, similarity * is_own),
        }

    def _of_terms(self, uses: Floats) -> dict[str, Floats]:
        shape = (len(self._weights), len(self.tags) + 1)
        cells = self._shared_terms * shape[1] + self._slots[self._shared.tags]

        def table(weights: Floats | None) -> Floats:
            return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape).astype(float)

        counts = table(None)[:, :-1]
        fresh = table(1 / (1 + self._shared.ages / DAY))
        fresh = fresh[:, :-1] / (fresh.sum(1, keepdims=True) + 1)
        is_own = self._index.authors(self._shared.posts) == (self._author or -1)
        own = np.bincount(cells[is_own], minlength=shape[0] * shape[1]).reshape(shape)
        own_given_term = own[:, :-1] / (own.sum(1, keepdims=True) + 0.5)
        tag_given_term = counts / (self._read[:, None] + 2)
        term_given_tag = np.minimum(tag_given_term * self._frequencies[:, None] / (uses + 2), 1)
        weights = self._weights[:, None] / (self._weights.sum() + _TINY)
        return {
            "term_votes": (weights * tag_given_term).sum(0),
            "best_term": tag_given_term.max(0, initial=0),
            "fresh_terms": (weights * fresh).sum(0),
            "best_fresh_term": fresh.max(0, initial=0),
            "profile": (weights * np.sqrt(term_given_tag)).sum(0),
            "typical_term": (self._idf[:, None] * term_given_tag).max(0, initial=0),
            "mutual_term": (tag_given_term * term_given_tag).max(0, initial=0),
            "terms_met": (weights * (counts > 0)).sum(0),
            "own_terms_met": (weights * (own_given_term > 0)).sum(0),
            "own_term_votes": (weights * own_given_term).sum(0),
            "own_best_term": (self._idf[:, None] * own_given_term).max(0, initial=0),
        }

    def _of_habits(self) -> dict[str, Floats]:
        slots, ages = self._slots[self._own.tags], self._own.ages
        month = 1 / (1 + ages / (20 * DAY)) ** 2
        latest = 0.8 ** np.arange(len(slots))[::-1]
        own = self._sum(slots)
        return {
            "own_uses": own,
            "own_share": own / (len(slots) + 2),
            "own_month": self._sum(slots, month) / (month.sum() + 0.5),
            "own_latest": self._sum(slots, latest),
            "own_freshness": self._max(slots, 1 / (1 + ages / DAY)),
            "own_posts": np.full(len(own), len(slots), float),
        }

    def _of_trend(self) -> dict[str, Floats]:
        slots, ages = self._slots[self._recent.tags], self._recent.ages
        hour, day = 1 / (1 + ages / HOUR) ** 2, 1 / (1 + ages / DAY) ** 2
        kin, followed, uses = self._kinship, self._followed, self._sum(slots)
        cells = np.sort(self._recent_authors * (len(self.tags) + 1) + slots)
        writers = cells[_run_starts(cells)] % (len(self.tags) + 1)
        return {
            "trend_hour": self._sum(slots, hour) / (hour.sum() + 0.1),
            "trend_day": self._sum(slots, day) / (day.sum() + 0.1),
            "trend": uses / (len(slots) + 1),
            "recent_authors": self._sum(writers),
            "kin_day": self._sum(slots, kin * day) / ((kin * day).sum() + _TINY),
            "kin_lift": self._sum(slots, kin) / (uses + 1) / (kin.sum() / (len(kin) + 1) + _TINY),
            "circle_day": self._sum(slots, day * followed) / ((day * followed).sum() + 0.1),
            "circle_lift": self._sum(slots, followed)
            / (uses + 1)
            / ((followed.sum() + 1) / (len(kin) + 1)),
        }


def _run_starts(values: Ints) -> Ints:
    """The places in a sorted array at which a new value begins."""
    begins = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return begins.nonzero()[0]


def _top(values: Floats, count: int) -> Ints:
    """The places of the `count` largest values and of any that tie with them, in order of place."""
    if len(values) <= count:
        return np.arange(len(values))
    return np.flatnonzero(values >= np.partition(values, -count)[-count])
