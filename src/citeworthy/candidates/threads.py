"""Where each post stood in its conversation when it arrived."""

from math import log1p, nan

from msgspec import Struct

from citeworthy.model.records import Document

_VOICES_KEPT = 2_000


class Post(Struct, array_like=True):
    """A post's place. The defaults describe a document that is in no conversation."""

    position: float = nan
    depth: int = 0
    thread_age: float = nan
    pause: float = nan
    voices: float = nan
    earlier_turns: float = nan
    by_opener: float = nan
    relative_length: float = nan


class Thread(Struct, array_like=True):
    """A conversation so far."""

    posts: int = 0
    opened: float = 0.0
    last: float = 0.0
    opener: str = ""
    log_length: float = 0.0
    turns: dict[str, int] = {}

    def add(self, document: Document, now: float, parent: Post) -> Post:
        """Take in a post and tell its place."""
        author, log_length = document.author, log1p(len(document.text))
        post = Post(self.posts, parent.depth + bool(document.reply_to))
        if self.posts:
            # A post that is tied to a story in hindsight may be older than the others.
            post.thread_age, post.pause = max(0.0, now - self.opened), max(0.0, now - self.last)
            post.relative_length = log_length - self.log_length / self.posts
        else:
            self.opened, self.last, self.opener = now, now, author
        if self.posts and author:
            post.voices, post.earlier_turns = len(self.turns), self.turns.get(author, 0)
            post.by_opener = float(author == self.opener)
        if author in self.turns or (author and len(self.turns) < _VOICES_KEPT):
            self.turns[author] = self.turns.get(author, 0) + 1
        self.posts += 1
        self.last = max(self.last, now)
        self.log_length += log_length
        return post


def thread_of(document: Document) -> str:
    """The conversation that a document is part of, or "" for none."""
    return document.thread or document.story
