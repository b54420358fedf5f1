"""What own tags find that nothing else does: python benchmarks/tags_ties.py DATA_FOLDER

The whole engine runs, and the candidates whose only ground is a tag are counted. `congress` has no
labels for entities, so a sample to read goes to standard error.
"""

import json
import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tables import head, row

from citeworthy import Dataset, Document, Judgment, Settings, Target
from citeworthy.experiments.replay import HORIZON, temporary_store
from citeworthy.model.errors import refuse
from citeworthy.pipeline.importing import feed_dataset
from citeworthy.pipeline.intake import Intake
from citeworthy.store import Database, Store

CONGRESS_POSTS = 20_000
SAMPLE = 25
GROUNDS = ("other", "written", "inferred")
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
        if mentions or [tie[0] for tie in ties] != ["tag"]:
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


def by_ground(store: Store) -> list[list[Candidate]]:
    found = list(candidates(store))
    return [[each for each in found if each.ground == ground] for ground in GROUNDS]


def replab(data: Path) -> None:
    dataset = Dataset(data / "replab")
    with temporary_store(dataset) as store:
        feed_dataset(Intake(store, horizon=HORIZON), dataset, refuse)
        groups = by_ground(store)
    hits = (j for j in dataset.records(Judgment) if dataset.settings.is_hit(j.grade))
    right = {(j.target, j.document) for j in hits}
    row("`replab`", *(f"{len(some):,}" for some in groups))
    row("of which marked as related", *(f"{sum(c[:2] in right for c in g):,}" for g in groups))


def congress(data: Path) -> None:
    entities = [Target(name, "entity", name, aliases) for name, aliases in ENTITIES.items()]
    posts = islice(Dataset(data / "congress").records(Document), CONGRESS_POSTS)
    with having_read(entities, posts) as store:
        groups = by_ground(store)
        for some in groups[1:]:
            for each in random.Random(0).sample(some, min(SAMPLE, len(some))):
                text = " ".join(store.documents.get(each.document).text.split())
                print(f"{each.target}, by {each.tag}: {text}", file=sys.stderr)
    label = f"`congress`, {CONGRESS_POSTS:,} posts and {len(entities)} entities"
    row(label, *(f"{len(some):,}" for some in groups))


if __name__ == "__main__":
    head("Candidates", "On other grounds", "Only by a written tag", "Only by an inferred tag")
    for part in (congress, replab):
        part(Path(sys.argv[1]))
