"""Everything that a feature may look at."""

from functools import cached_property, lru_cache
from math import log, nan

from citeworthy.context import Context
from citeworthy.history.likeness import Verdict
from citeworthy.history.pairs import Pair
from citeworthy.history.tallies import Tally
from citeworthy.records import Target
from citeworthy.text.bags import Bag
from citeworthy.text.words import Hashes, hash_words, words

_MAIN_TERMS = 30


class Evidence:
    """A pair beside the history as it stands, with the parts that several features share."""

    def __init__(self, pair: Pair, target: Target, context: Context) -> None:
        self.pair = pair
        self.target = target
        self.context = context
        self.history = history = context.history
        self.document = pair.document
        self.wording = pair.arrival.wording
        # A story's posts repeat its name as their subject, which says nothing about them.
        self.mentions = () if pair.is_member else pair.mentions
        self.in_text = [mention for mention in self.mentions if not mention.in_title]
        self.post = history.post(self.document.id)
        self.activity = history.target(target.id).at(pair.arrival.time)
        self.usual_rate = history.usual_rate(pair)
        self._tallies = history.tallies(pair)
        self._compared: dict[Verdict, tuple[float, float]] = {}

    def tally(self, subject: str) -> Tally:
        """The record of this pair's target, author, source and so on."""
        return self._tallies.get(subject) or Tally()

    def lift(self, subject: str) -> float:
        """How far a record's share cited is from the usual one, in log-odds."""
        if subject not in self._tallies:
            return nan
        tally, usual = self._tallies[subject], self.usual_rate
        return _log_odds(tally.rate(usual)) - _log_odds(usual) if tally.judged else 0.0

    @property
    def bag(self) -> Bag:
        """The document's terms, weighed by their rarity."""
        return self.context.likeness.bag(self.pair.arrival)

    def beside(self, verdict: Verdict) -> tuple[float, float]:
        """The highest cosine with a document so judged, and the most of this one that one holds."""
        if verdict not in self._compared:
            judged = self.context.likeness.judged(self.target.id, verdict)
            self._compared[verdict] = (nan, 0.0)
            if judged.kept:
                # An exemplar keeps only its main terms, so it can hold only those of an article.
                _, shares = judged.compare(self.bag.strongest(_MAIN_TERMS).unit())
                self._compared[verdict] = (judged.compare(self.bag)[0].max(), shares.max())
        return self._compared[verdict]

    @cached_property
    def profile_hashes(self) -> Hashes:
        """The words that describe the target."""
        return _profile_hashes(self.target)


def _log_odds(rate: float) -> float:
    return log(rate / (1 - rate))


@lru_cache(maxsize=512)
def _profile_hashes(target: Target) -> Hashes:
    # Only the first article: the others may have joined the story after this document arrived.
    lead = [f"{article.title} {article.text}" for article in target.articles[:1]]
    return hash_words(words(" ".join([*target.names, target.description, *lead])))
