import random

from citeworthy import Mention
from citeworthy.store.mentions import decode_mentions, encode_mentions


def test_mentions_come_back_as_they_were():
    rng = random.Random(0)
    for count in range(30):
        mentions = [
            Mention(rng.choice("AÄ"), rng.random() < 0.3, n * 90, n * 91 + 1, bool(guess), guess)
            for n, guess in enumerate(rng.choices(["", "surname"], k=count))
        ]
        assert decode_mentions(encode_mentions(mentions)) == mentions
