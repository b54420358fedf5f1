"""`learn` on a real newsletter's archive: python benchmarks/publishing_archive.py DATA_FOLDER

A workspace gets a stream's targets and documents, and then the site as it was published. A topic
placement is right if the site's own topic page cites that item, or else if it is model-labelled so
in publishing_archive.json. One that has no label counts as wrong. The labels are for the issues
from `test_from` on; the rules were developed on the earlier ones.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import goals
from tables import head, row

from citeworthy import Dataset, Document, Judgment, Target, Workspace

LABELS = Path(__file__).with_suffix(".json")


def learn(dataset, site):
    """The report, and the pairs that the dataset says were cited, with their times."""
    with TemporaryDirectory() as scratch, Workspace(Path(scratch, "workspace.db")) as workspace:
        workspace.configure(form_stories=False)
        workspace.add([*dataset.records(Target), *dataset.records(Document)])
        learned = workspace.publishing.learn(site, dry_run=True)
    return learned, {(each.target, each.document): each.time for each in dataset.records(Judgment)}


def main(data):
    site = data / "optech-site/site.tar.xz"
    learned, cited = learn(Dataset(data / "optech-threads"), site)
    found = cited.keys() & {(each.target, each.document) for each in learned.placed}
    found_share = len(found) / len(cited)
    head("Figure", "Measured")
    row("Links read", f"{learned.links:,} in {learned.publications} pages")
    row("Issues that become editions", learned.editions)
    row("`optech-threads` citations found", f"{len(found)} of {len(cited)}")

    topics = Dataset(data / "optech-topics")
    learned, cited = learn(topics, site)
    placed = {
        (each.target, each.document)
        for each in learned.placed
        if "/_posts/" in each.publication and each.time >= topics.test_from
    }
    later = {pair for pair, time in cited.items() if time >= topics.test_from}
    labels = {
        verdict: {tuple(pair.split()) for pair in pairs}
        for verdict, pairs in json.loads(LABELS.read_text()).items()
    }
    others = placed - later
    row("Topic placements in the later issues", len(placed))
    row("Right by the site's topic pages", f"{len(placed & later)} of the {len(later)} there")
    row("Model-labelled right", len(others & labels["right"]))
    row("Model-labelled wrong", len(others & labels["wrong"]))
    row("Not labelled", len(others - labels["right"] - labels["wrong"]))
    goals.record("citations", found_share)
    goals.record("placements", len(placed & (later | labels["right"])) / len(placed))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
