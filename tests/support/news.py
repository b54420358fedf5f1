"""Made-up events, with articles and posts about them."""

import random

from citeworthy import Document
from tests.support.streams import at

EVENTS = {
    "ferry": "ferry Osprey aground Skarn harbour passengers lifeboat captain reef tide hull",
    "comet": "comet Velt telescope astronomers orbit tail observatory nucleus perihelion dust sky",
    "strike": "bakers strike union Morvane wages ovens picket flour contract bread talks",
}


def filler(seed, count):
    rng = random.Random(seed)
    return ["".join(rng.choices("bcdfghjklmnpqrtvwxz", k=7)) for _ in range(count)]


def article(event, site, hour, **fields):
    """The same event in each site's own words."""
    rng, key = random.Random(f"{event}{site}"), EVENTS.get(event, "").split() or filler(event, 11)
    words = key * 2 + filler(f"{site}{event}", 20)
    rng.shuffle(words)
    fields = {
        "text": " ".join(words),
        "title": " ".join([*key[:3], rng.choice(key[3:]), site]),
        "url": f"https://{site}.example/{event}",
        **fields,
    }
    return Document(f"{event}@{site}", at(hour), **fields)


def covered(event, hour=0, sites="abc"):
    return [article(event, site, hour + place / 10) for place, site in enumerate(sites)]


def post(id, text, hour, **fields):
    return Document(id, at(hour), text, **{"author": f"by {id}", **fields})
