"""What has been said in each story, and by whom."""

from citeworthy.history.history import History
from citeworthy.history.observer import Observer
from citeworthy.history.tables import Shelf


class Discussions(Observer):
    """The history that the features of a story's posts read."""

    def __init__(self, shelf: Shelf, history: History) -> None:
        self._history = history
