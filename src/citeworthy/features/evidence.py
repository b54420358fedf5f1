"""Everything that a feature may look at."""

from citeworthy.context import Context
from citeworthy.history.pairs import Pair
from citeworthy.records import Target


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
        self.names = {mention.name for mention in self.mentions}
        self.post = history.place_of(self.document)
        # A post that was tied to a story has its place among that story's posts.
        self.place = (pair.is_member and context.discussions.turn(pair).post) or self.post
        self.activity = history.target(target.id).at(pair.arrival.time)
        self.record = history.record(pair)
        if target.kind == "entity":
            likeness = context.likeness
            self.gist = likeness.gist(pair.arrival)
            self.portrait = likeness.portrait(target)
            self.cited = likeness.judged(target.id, "cited")
            self.wrong = likeness.judged(target.id, "wrong")
