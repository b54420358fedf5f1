"""Small made-up streams."""

import random
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import msgspec

from citeworthy import Document, Judgment, Target

START = datetime(2024, 1, 1, tzinfo=UTC)
ADA = Target("ada", "entity", "Ada Quill")
FILLER = [
    f"{a}{b}" for a in ("har", "sel", "tor", "mun", "wex") for b in ("bo", "lit", "dra", "ko")
]


def at(hours):
    return START + timedelta(hours=hours)


def doc(number, text, **fields):
    return Document(str(number), fields.pop("time", at(number)), text, **fields)


def write_lines(path, records):
    path.write_bytes(b"".join(msgspec.json.encode(record) + b"\n" for record in records))
    return path


@dataclass
class Stream:
    targets: list
    documents: list
    judgments: list
    unjudged: str
    positive: str = "useful"

    def until(self, time):
        """All that existed before a time. A late document comes when the one before it did."""
        later = next((n for n, d in enumerate(self.documents) if d.time >= time), None)
        return replace(
            self,
            targets=[t for t in self.targets if t.time is None or t.time < time],
            documents=self.documents[:later],
            judgments=[j for j in self.judgments if j.time < time],
        )

    def write(self, folder, test_from=START):
        folder.mkdir()
        (folder / "dataset.toml").write_text(
            f'test_from = "{test_from:%Y-%m-%dT%H:%M:%SZ}"\npositive = "{self.positive}"\n'
            f'unjudged = "{self.unjudged}"\nsettle_days = 1\n'
        )
        for name in ("targets", "documents", "judgments"):
            write_lines(folder / f"{name}.jsonl", getattr(self, name))
        return folder


def make_stream(seed, size=200, unjudged="negative", positive="useful"):
    """Entities and stories, with ties in time, late documents, late targets and changes of mind.

    The editor mostly cites what `scoop` writes and what holds the word "verdict".
    """
    rng = random.Random(seed)
    targets = [
        ADA,
        Target("works", "entity", "Tidal Works", aliases=("TWX",), description="harbo turbines"),
        Target("bo", "entity", "Bo Quill", time=at(size // 3)),
        Target("flood", "story", "The flood", time=at(5)),
        Target("vote", "story", "The vote", time=at(size // 2)),
    ]
    names = {"Ada Quill": "ada", "Quill": "ada", "Bo Quill": "bo", "TWX": "works", "nobody": None}
    documents, judgments, hour = [], [], 0
    for number in range(size):
        hour += rng.choice([0, 1, 1, 2])
        author = rng.choice(["scoop", "hack", "bore", "drone", ""])
        words = rng.choices(FILLER, k=rng.randint(5, 30))
        has_verdict = rng.random() < 0.25
        name = rng.choice(list(names))
        for word in [name] + ["verdict"] * has_verdict:
            words.insert(rng.randrange(len(words)), word)
        story = rng.choice(["", "", "", "flood", "vote"])
        documents.append(
            doc(
                number,
                " ".join(words),
                time=at(hour - 30 * (rng.random() < 0.05)),
                title=rng.choice(["", "News", name]),
                author=author,
                source=rng.choice(["wire", "blog"]),
                story=story,
                reply_to=str(rng.randrange(number)) if story and number else "",
            )
        )
        for target in filter(None, [names[name], story]):
            is_hit = rng.random() < (0.9 if has_verdict or author == "scoop" else 0.05)
            made = at(hour + rng.choice([0, 1, 3, 40]))
            if is_hit or unjudged == "ignore":
                grade = rng.choice([positive, "vital"] if is_hit else ["garbage", "neutral"])
                judgments.append(Judgment(target, str(number), grade, made))
            if rng.random() < 0.03:
                judgments.append(
                    Judgment(target, str(number), "neutral", made + timedelta(hours=9))
                )
    return Stream(targets, documents, sorted(judgments, key=lambda j: j.time), unjudged, positive)
