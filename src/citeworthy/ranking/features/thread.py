"""Features of a post's place in its conversation."""

from functools import partial

from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.features.phrases import bands, count, either, span
from citeworthy.ranking.features.registry import declare_feature

feature = partial(declare_feature, "thread")


@feature(
    either(lambda n: f"follows {count(n, 'post')} in its thread", "opens its thread"),
    portable=True,
    when="in_thread",
)
def position(e: Evidence) -> float:
    """Earlier posts in the thread or story."""
    return e.place.position


@feature(bands(None, 1, "a reply", 2, "a reply to a reply"))
def reply_depth(e: Evidence) -> float:
    """Replies between this post and the top of the thread."""
    return e.place.depth or bool(e.document.reply_to)


@feature(either(lambda n: f"{count(n, 'author')} had posted in the thread"), when="in_thread")
def voices(e: Evidence) -> float:
    """Authors in the thread so far."""
    return e.place.voices


@feature(
    either("the author has posted in the thread before", "a new voice in the thread"),
    portable=True,
    when="in_thread",
)
def earlier_turns(e: Evidence) -> float:
    """The author's earlier posts in the thread."""
    return e.place.earlier_turns


@feature(either("by the author who opened the thread"), portable=True, when="in_thread")
def by_opener(e: Evidence) -> float:
    """Whether a reply is by the thread's first author."""
    return e.place.by_opener


@feature(
    bands(
        "shorter than the thread's other posts",
        -0.4,
        None,
        0.4,
        "longer than the thread's other posts",
    ),
    portable=True,
    when="in_thread",
)
def relative_length(e: Evidence) -> float:
    """Logarithm of its length over that of the thread's usual post."""
    return e.place.relative_length


@feature(bands(lambda s: f"posted {span(s)} into the thread"), portable=True, when="in_thread")
def thread_age(e: Evidence) -> float:
    """Seconds since the thread's first post."""
    return e.place.thread_age


@feature(bands(lambda s: f"{span(s)} after the post before it"), portable=True, when="in_thread")
def thread_pause(e: Evidence) -> float:
    """Seconds since the thread's previous post."""
    return e.place.pause


@feature(
    bands(lambda n: f"{count(n, 'post')} of this thread cited so far"),
    learned=True,
    when="in_thread",
)
def thread_cited(e: Evidence) -> float:
    """Citations from this thread for this target."""
    return e.record.thread.cited if e.record.thread else 0.0
