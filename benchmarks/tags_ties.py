"""What own tags find that nothing else does: python benchmarks/tags_ties.py DATA_FOLDER [PART...]

The parts are replab and congress. Each runs the whole engine, and counts the candidates
whose only ground is a tag. `congress` has no labels for entities, so it prints a sample to read.
"""

import json
import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from citeworthy import Dataset, Document, Judgment, Settings, Target
from citeworthy.errors import refuse
from citeworthy.evaluation.grades import mark
from citeworthy.evaluation.replay import HORIZON, temporary_store
from citeworthy.intake import Intake
from citeworthy.intake.files import feed_dataset
from citeworthy.store import Database, Store
from citeworthy.tags.ownership import Ownership

CONGRESS_POSTS = 20_000
SAMPLE = 25
ENTITIES = {
    "Joe Biden": ("President Biden",),
    "Donald Trump": ("President Trump",),
    "Martin Luther King": ("Dr. King",),
    "Kamala Harris": (),
    "Keystone XL": ("Keystone pipeline",),
    "Affordable Care Act": ("Obamacare",),
    "Paris Agreement": ("Paris Climate",),
    "Paycheck Protection Program": (),
    "National Guard": (),
    "Roe v. Wade": (),
    "Holocaust": (),
    "COVID-19": ("coronavirus",),
}


class Candidate(NamedTuple):
    target: str
    document: str
    ground: str
    tag: str


def candidates(store: Store) -> Iterator[Candidate]:
    rows = store.database.connection.execute(
        "SELECT target, id, mentions, ties FROM assessments"
        " JOIN documents ON document = documents.number ORDER BY assessments.number"
    )
    for target, document, mentions, ties in rows:
        ties = json.loads(ties or "[]")
        if json.loads(mentions) or [tie[0] for tie in ties] != ["tag"]:
            yield Candidate(target, document, "other", "")
        else:
            tag = ties[0][2]
            yield Candidate(target, document, "inferred" if "(inferred)" in tag else "written", tag)


@contextmanager
def having_read(targets: Iterable[Target], documents: Iterable[Document]) -> Iterator[Store]:
    with closing(Database(None)) as database:
        store = Store(database)
        with database.writing():
            store.change_settings(Settings(form_stories=False))
        intake = Intake(store, horizon=HORIZON)
        intake.add_targets(enumerate(targets), print)
        intake.add_documents(enumerate(documents), print)
        yield store


def print_grounds(name: str, found: list[Candidate], right: set[tuple[str, str]]) -> None:
    print(f"\n| `{name}`, {len(right):,} right pairs | Candidates | Right |\n|---|---|---|")
    for ground in ("other", "written", "inferred"):
        pairs = {each[:2] for each in found if each.ground == ground}
        label = "Any other ground" if ground == "other" else f"Only a tag, {ground}"
        print(f"| {label} | {len(pairs):,} | {len(pairs & right):,} |")


def replab(data: Path) -> None:
    dataset = Dataset(data / "replab")

    def run() -> tuple[dict[str, float], list[Candidate]]:
        with temporary_store(dataset) as store:
            feed_dataset(Intake(store, horizon=HORIZON), dataset, refuse)
            graded = store.assessments.since(dataset.test_from.timestamp())
            return mark(dataset, graded).measures(), list(candidates(store))

    with patch.object(Ownership, "owners", return_value={}):
        without, _ = run()
    measures, found = run()
    hits = (j for j in dataset.records(Judgment) if dataset.settings.is_hit(j.grade))
    print_grounds("replab", found, {(j.target, j.document) for j in hits})
    print("\n| Measure | With tags | Without | Ratio |\n|---|---|---|---|")
    for name in ("accuracy", "candidate_recall"):
        ours, theirs = measures[name], without[name]
        print(f"| {name} | {ours:.4f} | {theirs:.4f} | {ours / theirs:.3f} |")


def congress(data: Path) -> None:
    entities = [Target(name, "entity", name, aliases) for name, aliases in ENTITIES.items()]
    posts = islice(Dataset(data / "congress").records(Document), CONGRESS_POSTS)
    with having_read(entities, posts) as store:
        found = list(candidates(store))
        for ground in ("other", "written", "inferred"):
            some = [each for each in found if each.ground == ground]
            print(f"\n`congress`, {ground}: {len(some):,} candidates")
            for each in random.Random(0).sample(some, min(SAMPLE * (ground != "other"), len(some))):
                text = " ".join(store.documents.get(each.document).text.split())
                print(f"- {each.target}, by {each.tag}: {text}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for part in (replab, congress):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Path(sys.argv[1]))
