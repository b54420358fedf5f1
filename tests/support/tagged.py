"""A made-up stream of posts in which each subject has its own words and hashtag."""

import random

from msgspec.structs import replace

from citeworthy.model.records import Follow
from citeworthy.text import hashtags
from tests.support.streams import FILLER, at, doc, write_lines

SUBJECTS = {
    "SolarPower": "panel roof grid watt sunlight inverter",
    "OpenWater": "swim lake buoy wetsuit current shore",
    "Sourdough": "flour starter crust oven loaf yeast",
    "NightSky": "comet orbit nebula lens meteor dark",
    "Велосипед": "педаль колесо цепь руль седло тормоз",
    "Chess": "rook gambit bishop endgame pawn castle",
}
AUTHORS = [f"author{n}" for n in range(8)]


def posts(count, seed=0, start=0):
    """Seven in ten are tagged, and some of those with a second tag or the wrong one."""
    rng = random.Random(seed)
    for number in range(start, start + count):
        tag = rng.choice(list(SUBJECTS))
        words = rng.sample(SUBJECTS[tag].split(), 3) + rng.sample(FILLER, 4)
        rng.shuffle(words)
        if rng.random() < 0.7:
            words.append("#" + (tag if rng.random() < 0.9 else rng.choice(list(SUBJECTS))))
            words += ["#Baking"] * (tag == "Sourdough")
        yield doc(number, " ".join(words), author=rng.choice(AUTHORS))


def write_dataset(folder, count=300, test_from=260, until=None):
    """The tags of every tagged post from `test_from` on with an even number are hidden."""
    folder.mkdir()
    documents, hidden = [], []
    for number, post in enumerate(list(posts(count))[:until]):
        tags = list(hashtags.written(post))
        if tags and number >= test_from and number % 2 == 0:
            hidden.append({"document": post.id, "tags": tags})
            post = replace(post, text=hashtags.remove(post.text))
        documents.append(post)
    follows = [Follow(a, b) for a in AUTHORS[:6] for b in AUTHORS if a != b]
    (folder / "dataset.toml").write_text(f'test_from = "{at(test_from).isoformat()}"')
    write_lines(folder / "documents.jsonl", documents)
    write_lines(folder / "hidden-tags.jsonl", hidden)
    write_lines(folder / "follows.jsonl", [*follows, Follow(AUTHORS[6], AUTHORS[0], at(280))])
    return folder
