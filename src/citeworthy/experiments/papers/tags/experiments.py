"""One pass over a dataset, in which every method answers for the same posts."""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from math import nan
from time import process_time

from msgspec.structs import replace

from citeworthy.candidates.tags.posts import Post
from citeworthy.experiments.measures import read_answers
from citeworthy.experiments.papers.tags.corpus import Corpus
from citeworthy.experiments.papers.tags.methods import CONFIGURATIONS, ThesisRanker
from citeworthy.experiments.papers.tags.pairs import PairFinder
from citeworthy.experiments.papers.tags.social import SocialGraph
from citeworthy.experiments.replay import temporary_store
from citeworthy.experiments.tags import DefaultMethod, posts_of
from citeworthy.formats.datasets import Dataset
from citeworthy.model.errors import InputError, OnProblem
from citeworthy.model.records import Follow, Like
from citeworthy.model.tags import Recovered
from citeworthy.pipeline.intake import OnProgress
from citeworthy.text.hashtags import identity

NO_FOLLOWS = ", no follows"


@dataclass
class Answer:
    """What a method made of a post. `ranks` are those of the right tags, from 1."""

    ranks: list[int]
    candidates: int
    seconds: float
    score: float = nan


@dataclass
class Trial:
    """A post with hidden tags, and the answers by method."""

    tags: int
    is_new_to_author: bool
    answers: dict[str, Answer] = field(default_factory=dict)


class Experiments:
    """The default answers for every post with hidden tags, the thesis's methods for a sample."""

    def __init__(
        self, dataset: Dataset, posts: int, on_problem: OnProblem, on_progress: OnProgress | None
    ) -> None:
        key = read_answers(dataset.table("hidden-tags"), Recovered)
        hidden = {post.document: set(map(identity, post.tags)) for post in key}
        if not hidden:
            raise InputError(f"{dataset.folder} has no hidden-tags.jsonl to measure against")
        ids = list(hidden)
        sample = (
            {ids[n * len(ids) // posts] for n in range(posts)} if posts < len(ids) else set(ids)
        )
        self.all: list[Trial] = []
        self.sampled: list[Trial] = []
        with ExitStack() as stack:
            self._prepare(dataset, on_problem, stack)
            used: defaultdict[str, set[str]] = defaultdict(set)
            for post, tags in posts_of(dataset, on_problem, on_progress):
                if truth := hidden.get(post.document.id):
                    self.all.append(Trial(len(truth), truth.isdisjoint(used[post.author])))
                    self._ask_default(post, truth)
                    if post.document.id in sample:
                        self.sampled.append(self.all[-1])
                        self._ask_thesis(post, truth)
                used[post.author].update(tags)
                self._corpus.see(post, tags)
                for method in self._defaults.values():
                    method.see(post, tags)
        if not self.sampled:
            raise InputError(f"the posts in hidden-tags.jsonl are not in {dataset.folder}")

    def _prepare(self, dataset: Dataset, on_problem: OnProblem, stack: ExitStack) -> None:
        follows = list(dataset.records(Follow, on_problem))
        self._corpus = Corpus(SocialGraph(follows, dataset.records(Like, on_problem)))
        configurations, graphs = dict(CONFIGURATIONS), {"default": follows}
        if follows:
            graphs["default" + NO_FOLLOWS] = []
            usual = CONFIGURATIONS["e-tweetsense"]
            alone = replace(usual, reach=replace(usual.reach, follows=False))
            configurations["e-tweetsense" + NO_FOLLOWS] = alone
        finder = PairFinder(self._corpus)
        self.rankers = {name: ThesisRanker(finder, each) for name, each in configurations.items()}
        self._defaults = {}
        for name, graph in graphs.items():
            store = stack.enter_context(temporary_store(dataset))
            stack.enter_context(store.database.writing(keep=False))
            self._defaults[name] = DefaultMethod(store, graph)

    def _ask_default(self, post: Post, truth: set[str]) -> None:
        for name, method in self._defaults.items():
            method.recoverer.train_if_due()
            started = process_time()
            # A new Post, so that each method pays for taking the text apart.
            guesses = method.recoverer.recover(Post(post.document, post.time))
            seconds = process_time() - started
            ranks = _ranks([guess.spelling for guess in guesses], truth)
            score = guesses[0].score if guesses else 0.0
            self.all[-1].answers[name] = Answer(ranks, len(guesses), seconds, score)

    def _ask_thesis(self, post: Post, truth: set[str]) -> None:
        query = self._corpus.query(post)
        for name, ranker in self.rankers.items():
            model = ranker.model_for(query)
            started = process_time()
            tags, candidates = ranker.rank(query, model)
            seconds = process_time() - started
            self.all[-1].answers[name] = Answer(_ranks(tags, truth), candidates, seconds)


def _ranks(tags: list[str], truth: set[str]) -> list[int]:
    return [rank for rank, tag in enumerate(tags, 1) if identity(tag) in truth]
