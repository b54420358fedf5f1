"""What `learn` is worth on day one: python benchmarks/publishing_learn.py DATA_FOLDER

A workspace gets a stretch of a stream and no judgments. The hits from before `test_from` are then
written up as Markdown issues and learned. The inbox's order of the later documents is scored.
"""

import sys
import time
from collections import defaultdict
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace
from sklearn.metrics import average_precision_score, f1_score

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

    figures = {}
    with Workspace(scratch / "workspace.db") as workspace:

        def score_inbox(when):
            entries = workspace.inbox(limit=10**6, since=dataset.test_from)
            labels = [(entry.target.id, entry.document.id) in truth for entry in entries]
            suggested = [entry.grade in ("useful", "vital") for entry in entries]
            scores = [entry.score for entry in entries]
            figures[f"inbox AP {when}"] = average_precision_score(labels, scores)
            figures[f"suggestions' F1 {when}"] = f1_score(labels, suggested)

        workspace.configure(form_stories=False)
        workspace.add([*targets, *documents.values()])
        score_inbox("before")
        bare = write_issues(scratch / "bare", published, documents)
        named = write_issues(
            scratch / "named", published, documents, {each.id: each.name for each in targets}
        )
        for label, folder, dry_run in (("bare", bare, True), ("named", named, False)):
            started = time.process_time()
            learned = workspace.publishing.learn(folder, dry_run=dry_run)
            found = {(each.target, each.document) for each in learned.placed}
            figures[f"{label} links: precision"] = len(found & cited) / len(found)
            figures[f"{label} links: recall"] = len(found & cited) / len(cited)
        figures["CPU seconds of learn"] = time.process_time() - started
        score_inbox("after")
    return len(documents), len(cited), figures


def main(data):
    print("| Stream | Measure | Figure |\n|---|---|---|")
    for name, (before, after) in DAYS_BEFORE_AND_AFTER.items():
        with TemporaryDirectory() as scratch:
            documents, cited, figures = measure(Dataset(data / name), before, after, Path(scratch))
        print(f"| `{name}` | documents, citations | {documents:,}, {cited:,} |")
        for label, figure in figures.items():
            print(f"| `{name}` | {label} | {figure:.3f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
