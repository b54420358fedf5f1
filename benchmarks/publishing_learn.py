"""What `learn` is worth on day one: python benchmarks/publishing_learn.py DATA_FOLDER

A workspace gets a stretch of a stream and no judgments. The hits from before `test_from` are then
written up as Markdown issues and learned. The inbox's order of the later documents is scored.
"""

import sys
from collections import defaultdict
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace
from sklearn.metrics import average_precision_score, f1_score
from tables import head, row

from citeworthy import Dataset, Document, Judgment, Target, Workspace

DAYS_BEFORE_AND_AFTER = {"reuters": (7, 3), "optech-threads": (730, 300)}


def write_issues(folder, judgments, documents, names=None):
    """An issue a day. Each link stands in a sentence that names its target, or else alone."""
    folder.mkdir()
    issues = defaultdict(list)
    for each in judgments:
        subject = f"There is news of {names[each.target]}" if names else "Read this"
        issues[each.time.date()].append(f"- {subject}: [link]({documents[each.document].url})")
    for day, lines in issues.items():
        (folder / f"{day + timedelta(days=1)}.md").write_text("\n".join(lines), "utf-8")
    return folder


def measure(dataset, before, after, scratch):
    start, end = (dataset.test_from + timedelta(days=days) for days in (-before, after))
    documents = {
        each.id: replace(each, url=each.url or f"https://news.example/{each.id}")
        for each in dataset.records(Document)
        if start <= each.time < end
    }
    targets = list(dataset.records(Target))
    hits = [
        each
        for each in dataset.records(Judgment)
        if each.document in documents and dataset.settings.is_hit(each.grade)
    ]
    published = [each for each in hits if each.time < dataset.test_from]
    truth = {(each.target, each.document) for each in hits}
    cited = {(each.target, each.document) for each in published}

    figures = defaultdict(list)
    with Workspace(scratch / "workspace.db") as workspace:

        def score_inbox():
            entries = workspace.inbox(limit=10**6, since=dataset.test_from)
            labels = [(entry.target.id, entry.document.id) in truth for entry in entries]
            suggested = [entry.grade in ("useful", "vital") for entry in entries]
            scores = [entry.score for entry in entries]
            figures["The inbox's ap: before, after"] += [average_precision_score(labels, scores)]
            figures["The suggestions' f1: before, after"] += [f1_score(labels, suggested)]

        workspace.configure(form_stories=False)
        workspace.add([*targets, *documents.values()])
        score_inbox()
        bare = write_issues(scratch / "bare", published, documents)
        named = write_issues(
            scratch / "named", published, documents, {each.id: each.name for each in targets}
        )
        for label, folder, dry_run in (("Bare", bare, True), ("Named", named, False)):
            learned = workspace.publishing.learn(folder, dry_run=dry_run)
            found = {(each.target, each.document) for each in learned.placed}
            right = len(found & cited)
            figures[f"{label} links: precision, recall"] = [right / len(found), right / len(cited)]
        score_inbox()
    counts = {"Documents": f"{len(documents):,}", "Citations in the issues": f"{len(cited):,}"}
    return counts | {label: "{:.3f}, {:.3f}".format(*two) for label, two in figures.items()}


def main(data):
    columns = []
    for name, (before, after) in DAYS_BEFORE_AND_AFTER.items():
        with TemporaryDirectory() as scratch:
            columns.append(measure(Dataset(data / name), before, after, Path(scratch)))
    head("Figure", *(f"`{name}`" for name in DAYS_BEFORE_AND_AFTER))
    for label in columns[0]:
        row(label, *(column[label] for column in columns))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
