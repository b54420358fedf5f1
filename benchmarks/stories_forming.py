"""How well stories are formed: python benchmarks/stories_forming.py DATA_FOLDER

The whole of `news-events` is replayed. Its events, in order of name, go in turn to the tuning half
and the held-out half; a half's figure is the mean over its own articles.
"""

import sys
from collections import Counter
from pathlib import Path
from statistics import fmean, harmonic_mean
from tempfile import TemporaryDirectory

import goals
import msgspec
import tables
from msgspec.structs import replace

from citeworthy import Dataset, Document
from citeworthy.experiments.stories import Membership, replay_stories

SUMMARY = 250


def bcubed(formed: dict[str, str], truth: dict[str, str], events: set[str]) -> list[float]:
    sizes, true_sizes = Counter(formed.values()), Counter(truth.values())
    both = Counter((formed[document], event) for document, event in truth.items())
    scored = [(formed[document], event) for document, event in truth.items() if event in events]
    precision = fmean(both[story, event] / sizes[story] for story, event in scored)
    recall = fmean(both[story, event] / true_sizes[event] for story, event in scored)
    return [precision, recall, harmonic_mean([precision, recall])]


def as_summaries(dataset: Dataset, folder: Path) -> Path:
    """The same stream as a feed would give it, with only the opening of each text."""
    (folder / "dataset.toml").write_bytes((dataset.folder / "dataset.toml").read_bytes())
    cut = [replace(each, text=each.text[:SUMMARY]) for each in dataset.records(Document)]
    (folder / "documents.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(cut))
    return folder


def true_stories(dataset: Dataset) -> dict[str, str]:
    lines = dataset.table("true-stories").read_bytes()
    return {m.document: m.story for m in msgspec.json.Decoder(Membership).decode_lines(lines)}


def main(data: Path) -> None:
    dataset = Dataset(data / "news-events")
    truth = true_stories(dataset)
    events = sorted(set(truth.values()))
    halves = {"tuning half": events[::2], "held-out half": events[1::2], "all": events}
    tables.head("Texts", "Events", "Precision", "Recall", "`bcubed_f1`")
    overall = {}
    with TemporaryDirectory() as scratch:
        streams = {"whole": dataset.folder, "summaries": as_summaries(dataset, Path(scratch))}
        for texts, folder in streams.items():
            formed = {each.document: each.story for each in replay_stories(folder)}
            for half, chosen in halves.items():
                figures = bcubed(formed, truth, set(chosen))
                tables.row(texts, half, *(f"{figure:.3f}" for figure in figures))
            overall[texts] = bcubed(formed, truth, set(events))[-1]
    goals.record("news-events bcubed_f1", overall["whole"])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
