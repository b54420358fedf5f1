"""Replaying a dataset to recover the hashtags of its untagged posts."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from citeworthy.experiments.replay import HORIZON, temporary_store
from citeworthy.formats.datasets import Dataset
from citeworthy.formats.files import AnyPath
from citeworthy.formats.jsonl import read_jsonl
from citeworthy.model.clock import Clock
from citeworthy.model.errors import OnProblem, Problem, refuse
from citeworthy.model.records import Document, Follow
from citeworthy.model.tags import Recovered
from citeworthy.pipeline.intake import OnProgress
from citeworthy.store import Store

if TYPE_CHECKING:
    from citeworthy.candidates.tags.posts import Post

MOST_TAGS = 20
_PROGRESS_STEP = 1_000


class TagMethod(Protocol):
    """A way to recover tags."""

    def see(self, post: "Post", tags: dict[str, str]) -> None:
        """Take in the next document, with the tags that its author wrote, if any."""

    def tags(self, post: "Post") -> list[str]:
        """The tags of a post that it has not seen yet, best first."""


class DefaultMethod:
    """The product's recoverer, without the rest of the engine."""

    def __init__(self, store: Store, follows: Iterable[Follow]) -> None:
        from citeworthy.pipeline.tags.index_cache import IndexCache
        from citeworthy.pipeline.tags.recoverer import Recoverer

        for follow in follows:
            store.graph.add(follow)
        self.recoverer = Recoverer(store, IndexCache())

    def see(self, post: "Post", tags: dict[str, str]) -> None:
        """Learn from a post if it is tagged."""
        if tags:
            self.recoverer.learn(post, tags)

    def tags(self, post: "Post") -> list[str]:
        """Every candidate, however unsure."""
        return [guess.spelling for guess in self.recoverer.recover(post)]


def replay_tags(
    folder: AnyPath,
    *,
    only: AnyPath | None = None,
    method: str = "default",
    on_problem: OnProblem = refuse,
    on_progress: OnProgress | None = None,
) -> Iterator[Recovered]:
    """The tags of each untagged post that the file `only` names, or else from `test_from` on."""
    # Imported late: NumPy takes a while to load.
    from citeworthy.candidates.tags.posts import is_taggable

    dataset = Dataset(folder)
    wanted = None if only is None else listed_documents(Path(only), on_problem)
    with temporary_store(dataset) as store, store.database.writing(keep=False):
        recovering = _method_named(method, dataset, store, on_problem)
        for post, tags in posts_of(dataset, on_problem, on_progress):
            document = post.document
            if wanted is None:
                is_asked = document.time >= dataset.test_from and is_taggable(document)
            else:
                is_asked = document.id in wanted
            if is_asked and not tags:
                yield Recovered(document.id, recovering.tags(post)[:MOST_TAGS])
            recovering.see(post, tags)


def posts_of(
    dataset: Dataset, on_problem: OnProblem, on_progress: OnProgress | None
) -> Iterator[tuple["Post", dict[str, str]]]:
    """Each document once, at the time that the engine would give it, with its written tags."""
    from citeworthy.candidates.tags.posts import Post, tags_of

    clock = Clock()
    seen: set[str] = set()
    for document in dataset.records(Document, on_problem):
        if document.id not in seen:
            seen.add(document.id)
            clock = clock.after(document.time.timestamp(), HORIZON)
            yield Post(document, clock.now), tags_of(document)
            if on_progress and len(seen) % _PROGRESS_STEP == 0:
                on_progress(_PROGRESS_STEP)


def listed_documents(path: Path, on_problem: OnProblem) -> set[str]:
    """The `document` of each line of a file. Nothing else in it is looked at."""
    documents = set()
    for line, values in read_jsonl(path, on_problem):
        if isinstance(document := values.get("document"), str | int):
            documents.add(str(document))
        else:
            on_problem(Problem(str(path), line, "missing the field 'document'"))
    return documents


def _method_named(name: str, dataset: Dataset, store: Store, on_problem: OnProblem) -> TagMethod:
    if name != "default":
        from citeworthy.experiments.papers.tags.methods import thesis_method

        return thesis_method(name, dataset, on_problem)
    return DefaultMethod(store, dataset.records(Follow, on_problem))
