"""A made-up forum with a weekly newsletter."""

import random

from citeworthy import Document, Judgment, Target
from tests.support.news import filler
from tests.support.streams import Stream, at, write_lines

WEEK = 7 * 24


def prose(seed, sentences=3):
    return " ".join(" ".join(filler(f"{seed}{n}", 9)).capitalize() + "." for n in range(sentences))


def thread(name, hour, replies=0, author="", **fields):
    """An opening post and its replies, an hour apart."""
    return [
        Document(
            f"{name}/{n}",
            at(hour + n),
            prose(f"{name}{n}"),
            "Re: " * bool(n) + f"About {name}",
            f"https://forum.example/{name}/{n}",
            f"voice {n}" if n else author or f"opener of {name}",
            thread=f"{name}/0",
            **fields,
        )
        for n in range(replies + 1)
    ]


def weekly(weeks, seed=0):
    """A stream whose editor cites one quiet author every week, and the editions' deadlines."""
    rng, targets, documents, judgments = random.Random(seed), [], [], []
    for week in range(weeks):
        for place in range(6):
            name, hour = f"w{week}t{place}", week * WEEK + rng.randrange(5, 150)
            replies, author = (rng.randrange(1, 5), "") if place else (0, "Mira")
            targets.append(Target(name, "story", f"About {name}", time=at(hour)))
            documents += thread(name, hour, replies, author, story=name)
        judgments.append(
            Judgment(f"w{week}t0", f"w{week}t0/0", "vital", at((week + 1) * WEEK + 30))
        )
    documents.sort(key=lambda each: each.time)
    deadlines = [at((week + 1) * WEEK) for week in range(weeks)]
    return Stream(targets, documents, judgments, "negative", "vital"), deadlines


def write_dataset(folder, stream, deadlines):
    stream.write(folder)
    write_lines(folder / "editions.jsonl", [{"deadline": each} for each in deadlines])
    return folder
