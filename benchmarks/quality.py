"""Each quality figure beside the rule baseline: python benchmarks/quality.py DATA_FOLDER

Names of datasets may follow, to run only those.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import goals
import msgspec
import numpy as np
from replays import Replay, run_of
from tables import head, row

from citeworthy import Assessment, Dataset, Document, Judgment, Target
from citeworthy.candidates.threads import thread_of
from citeworthy.experiments.grades import Marked, mark

RESAMPLES = 1_000


def replies_alone(dataset: Dataset) -> set[str]:
    documents = list(dataset.records(Document))
    first_posts = {each.story: each.id for each in reversed(documents)}
    return {each.id for each in documents} - set(first_posts.values())


def half(dataset: Dataset, start: int) -> set[str]:
    targets = {each.id for each in list(dataset.records(Target))[start::2]}
    return {each.document for each in dataset.records(Judgment) if each.target in targets}


def half_in_time(dataset: Dataset, which: int) -> set[str]:
    ids = [each.id for each in dataset.records(Document)]
    return set(ids[len(ids) // 2 :] if which else ids[: len(ids) // 2])


PARTS: dict[str, Callable[[Dataset], set[str]]] = {
    "replies alone": replies_alone,
    "tuning half": lambda dataset: half(dataset, 0),
    "held-out half": lambda dataset: half(dataset, 1),
    "first half, for tuning": lambda dataset: half_in_time(dataset, 0),
    "second half": lambda dataset: half_in_time(dataset, 1),
}


class Row(NamedTuple):
    replay: Replay
    measures: tuple[str, ...]
    part: str = ""


ROWS = [
    Row(Replay("reuters"), ("ap", "f1", "candidate_recall", "hits_shown")),
    Row(Replay("reuters", withheld=True), ("ap", "f1")),
    Row(Replay("reuters-subjects"), ("mean_ap", "f1", "hits_shown")),
    Row(Replay("reuters-subjects", withheld=True), ("mean_ap", "f1", "hits_shown")),
    Row(Replay("optech-topics"), ("ap", "f1", "candidate_recall", "hits_shown")),
    Row(Replay("replab"), ("accuracy", "ap", "candidate_recall", "hits_shown", "misses_shown")),
    Row(Replay("replab"), ("accuracy", "hits_shown", "misses_shown"), "tuning half"),
    Row(Replay("replab"), ("accuracy", "hits_shown", "misses_shown"), "held-out half"),
    Row(Replay("wikinews"), ("ap", "f1", "candidate_recall", "hits_shown")),
    Row(Replay("optech-threads"), ("ap", "f1")),
    Row(Replay("optech-threads"), ("ap", "f1"), "replies alone"),
    Row(Replay("blog-comments"), ("ap", "f1")),
    *(
        Row(Replay(f"inflected-{language}", withheld=True), ("hits_shown", "pairs_a_hit"), part)
        for language in goals.INFLECTED
        for part in ("", "first half, for tuning", "second half")
    ),
]


def measures_of(marked: Marked, weights: np.ndarray) -> dict[str, float]:
    measures = marked.measures(weights)
    misses = weights * ~marked.hits
    return measures | {
        "pairs_a_hit": measures["pairs"] / measures["positives"],
        "misses_shown": misses @ marked.shown / max(misses.sum(), 1),
    }


def with_intervals(marked: Marked, groups: dict[str, str]) -> dict[str, tuple[float, ...]]:
    """Each measure and its 95% interval, over the documents that have a group.

    The pairs of a group are drawn together.
    """
    counted = np.array([document in groups for document in marked.documents], float)
    names, group_of = np.unique([groups.get(d, "") for d in marked.documents], return_inverse=True)
    random, equal = np.random.default_rng(0), np.full(len(names), 1 / len(names))
    draws = [
        measures_of(marked, random.multinomial(len(names), equal)[group_of] * counted)
        for _ in range(RESAMPLES)
    ]
    return {
        name: (value, *np.percentile([draw[name] for draw in draws], [2.5, 97.5]))
        for name, value in measures_of(marked, counted).items()
    }


def report(data: Path, replay: Replay, measures: tuple[str, ...], part: str) -> None:
    dataset = Dataset(data / replay.dataset)
    groups = {each.id: thread_of(each) or each.id for each in dataset.records(Document)}
    if part:
        groups = {document: groups[document] for document in PARTS[part](dataset) & groups.keys()}
    decode = msgspec.json.Decoder(Assessment).decode_lines
    runs = (decode(run_of(data, replay, method).read_bytes()) for method in ("default", "rule"))
    marked = [mark(dataset, run) for run in runs]
    if "mean_ap" not in measures:
        # It takes a pass for each target in each resample, which is most of the time.
        marked = [msgspec.structs.replace(each, targets=[""] * len(each.hits)) for each in marked]
    ours, rule = (with_intervals(each, groups) for each in marked)
    label = replay.label + f", {part}" * bool(part)
    for name in measures:
        row(label, name, *("{:.3f} ({:.3f}-{:.3f})".format(*each[name]) for each in (ours, rule)))
        label = ""
        if not part:
            goals.record(f"{replay.dataset}{' withheld' * replay.withheld} {name}", ours[name][0])


def main(data: Path, datasets: list[str]) -> None:
    head("Dataset", "Measure", "Citeworthy", "Rule")
    for each in ROWS:
        if each.replay.dataset in datasets or not datasets:
            report(data, *each)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
