"""How well posts with no link are tied to stories: python benchmarks/stories_ties.py DATA_FOLDER

Each article of `posts-on-articles` is a story, and its tweets meet the product's tracker. Plain
TF-IDF gets the threshold at which it ties as many tweets of a withheld event as Citeworthy does
on the tuning half.
"""

import gzip
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import tables
from sklearn.feature_extraction.text import TfidfVectorizer

from citeworthy import Dataset, Document, Settings, Target
from citeworthy.candidates.pairs import Arrival
from citeworthy.model.records import Article
from citeworthy.pipeline.stages import Stages
from citeworthy.store import Database, Store

FOLDS = 5
UNRELATED = 10_000
NOW = datetime(2013, 1, 1, tzinfo=UTC)


class Item(NamedTuple):
    id: str
    event: str
    article: Article
    tweets: list[str]


Answers = list[tuple[str, float]]
"""For each tweet, the nearest article's id, or "", and its score."""
Method = Callable[[Sequence[Item], Sequence[str]], Answers]


def read_items(data: Path) -> list[Item]:
    with gzip.open(data / "posts-on-articles" / "usatoday-cnn.xml.gz") as file:
        posts = ElementTree.parse(file).getroot()
    items = []
    for post in posts:
        text = " ".join(each.text or "" for each in post.find("document").iter("content"))
        tweets = [each.text or "" for each in post.find("comments").iter("content")]
        article = Article(title=post.findtext("title"), text=text)
        items.append(Item(post.get("id"), post.get("id").partition("(")[0], article, tweets))
    return items


def by_citeworthy(items: Sequence[Item], tweets: Sequence[str]) -> Answers:
    with closing(Database(None)) as database, database.writing():
        store = Store(database)
        for item in items:
            story = Target(item.id, "story", item.article.title, time=NOW, articles=(item.article,))
            store.targets.put(story)
        tracker = Stages(store, Settings(), NOW.timestamp()).stories
        answers = []
        for number, text in enumerate(tweets):
            arrival = Arrival(number, NOW.timestamp(), Document(str(number), NOW, text))
            tracker.place(arrival)
            found = ((story, ties[0].strength) for story, ties in arrival.ties.items())
            answers.append(next(found, ("", 0.0)))
        return answers


def by_tf_idf(items: Sequence[Item], tweets: Sequence[str]) -> Answers:
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    articles = vectorizer.fit_transform(f"{i.article.title} {i.article.text}" for i in items)
    cosines = (vectorizer.transform(tweets) @ articles.T).toarray()
    return [(items[row.argmax()].id, row.max()) for row in cosines]


class Trial:
    """One method's answers with every article there, and with articles or events withheld."""

    def __init__(self, method: Method, items: list[Item], unrelated: list[str]) -> None:
        events = sorted({item.event for item in items})
        event_of = {item.id: item.event for item in items}
        owners = [item for item in items for _ in item.tweets]
        answers = method(items, [*(t for item in items for t in item.tweets), *unrelated])
        found = [(each, owner) for (each, _), owner in zip(answers, owners, strict=False)]
        self.scores, self.unrelated = np.split(np.array([s for _, s in answers]), [len(owners)])
        self.right = np.array([each == owner.id for each, owner in found])
        self.right_event = np.array([event_of.get(each) == owner.event for each, owner in found])
        self.tuning = np.array([events.index(owner.event) % 2 == 0 for owner in owners])
        self.no_article = self._withheld(method, items, range(len(items)))
        self.no_event = self._withheld(method, items, [events.index(i.event) for i in items])

    def figures(self, half: np.ndarray, above: float) -> list[float]:
        tied = self.scores > above
        shares = (
            self.right & tied,
            self.right_event & tied,
            self.no_article > above,
            self.no_event > above,
        )
        return [*(share[half].mean() for share in shares), (self.unrelated > above).mean()]

    @staticmethod
    def _withheld(method: Method, items: list[Item], groups: Sequence[int]) -> np.ndarray:
        folds = np.array(groups) % FOLDS
        of_tweet = np.repeat(folds, [len(item.tweets) for item in items])
        scores = np.zeros(len(of_tweet))
        for fold in range(FOLDS):
            kept = [item for item, its in zip(items, folds, strict=True) if its != fold]
            asked = [
                t for i, its in zip(items, folds, strict=True) if its == fold for t in i.tweets
            ]
            scores[of_tweet == fold] = [score for _, score in method(kept, asked)]
        return scores


def unrelated_tweets(data: Path) -> list[str]:
    return [each.text for each in islice(Dataset(data / "replab").records(Document), UNRELATED)]


def main(data: Path) -> None:
    items, unrelated = read_items(data), unrelated_tweets(data)
    ours, plain = (Trial(method, items, unrelated) for method in (by_citeworthy, by_tf_idf))
    matched = np.quantile(plain.no_event[plain.tuning], (ours.no_event[ours.tuning] == 0).mean())
    withheld = ("Tied, article withheld", "Tied, event withheld")
    tables.head(
        "Half", "Method", "Right article", "Right event", *withheld, "Unrelated tweets tied"
    )
    for half, chosen in (("Tuning", ours.tuning), ("Held out", ~ours.tuning)):
        for name, trial, above in (
            ("Citeworthy", ours, 0.0),
            (f"TF-IDF above {matched:.3f}", plain, matched),
            ("TF-IDF, nearest", plain, 0.0),
        ):
            tables.row(half, name, *(f"{share:.2%}" for share in trial.figures(chosen, above)))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
