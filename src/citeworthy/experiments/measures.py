"""Measuring a run file. The dataset's answer key says which task it is."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import msgspec

from citeworthy.experiments.passages import RankedPassages, TruePassages, measure_passages
from citeworthy.experiments.shortlists import ShortlistAnswer, measure_shortlists
from citeworthy.experiments.tags import MOST_TAGS
from citeworthy.formats.datasets import Dataset
from citeworthy.formats.fields import plain_cause
from citeworthy.formats.files import AnyPath
from citeworthy.formats.jsonl import read_jsonl
from citeworthy.model.errors import Problem, refuse
from citeworthy.model.records import Assessment

T = TypeVar("T")


class _Tagged(msgspec.Struct):
    document: str
    tags: list[str]


class _Placed(msgspec.Struct):
    document: str
    story: str | int


def evaluate(folder: AnyPath, run: AnyPath) -> dict[str, float]:
    """The measures of a run, by name. A bad line would skew them, so it raises InputError."""
    # Imported late: NumPy takes a while to load.
    from citeworthy.experiments.grades import mark

    dataset, path = Dataset(folder), Path(run)
    if passages := list(read_answers(dataset.table("true-passages"), TruePassages)):
        return measure_passages(passages, read_answers(path, RankedPassages))
    if any("deadline" in values for _, values in islice(read_jsonl(path, refuse), 1)):
        return measure_shortlists(dataset, read_answers(path, ShortlistAnswer))
    if hidden := list(read_answers(dataset.table("hidden-tags"), _Tagged)):
        return _measure_tags(hidden, read_answers(path, _Tagged))
    if stories := list(read_answers(dataset.table("true-stories"), _Placed)):
        return _measure_stories(stories, read_answers(path, _Placed))
    return mark(dataset, read_answers(path, Assessment)).measures()


def read_answers(path: Path | None, kind: type[T]) -> Iterator[T]:
    """The lines of a run or an answer key, if there is such a file."""
    for line, values in read_jsonl(path, refuse) if path else ():
        try:
            yield msgspec.convert(values, kind)
        except msgspec.ValidationError as error:
            refuse(Problem(str(path), line, plain_cause(error)))


def _measure_tags(hidden: list[_Tagged], run: Iterable[_Tagged]) -> dict[str, float]:
    proposed = {answer.document: answer.tags[:MOST_TAGS] for answer in run}
    ranks = []
    for post in hidden:
        right = [tag.casefold() in post.tags for tag in proposed.get(post.document, ())]
        ranks.append(right.index(True) + 1 if any(right) else float("inf"))
    within = {f"hit@{k}": fmean(rank <= k for rank in ranks) for k in (1, 5, MOST_TAGS)}
    return {"posts": len(ranks), **within, "mrr": fmean(1 / rank for rank in ranks)}


def _measure_stories(truth: list[_Placed], run: Iterable[_Placed]) -> dict[str, float]:
    """B-cubed. An article that the run leaves out is a story of its own."""
    formed: dict[str, object] = {answer.document: answer.story for answer in run}
    pairs = [
        (formed.get(article.document, article.document.encode()), article.story)
        for article in truth
    ]
    shared = Counter(pairs)
    formed_sizes, true_sizes = (Counter(side) for side in zip(*pairs, strict=True))
    precision = fmean(shared[pair] / formed_sizes[pair[0]] for pair in pairs)
    recall = fmean(shared[pair] / true_sizes[pair[1]] for pair in pairs)
    f1 = 2 * precision * recall / (precision + recall)
    return {"precision": precision, "recall": recall, "bcubed_f1": f1}
