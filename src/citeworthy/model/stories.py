"""What `Workspace.stories` returns."""

from datetime import datetime

from msgspec import Struct

from citeworthy.model.records import Document, Target
from citeworthy.model.results import Entry


class Coverage(Struct, frozen=True):
    """One of a story's articles. `document` is its id if it is kept, and `copies` counts others."""

    title: str
    url: str
    source: str
    author: str = ""
    time: datetime | None = None
    document: str = ""
    copies: int = 0


class Pick(Struct, frozen=True):
    """A post worth citing. `score` is the entry's, raised by the response while the story is open.

    `echoes` counts the posts that were passed over because they say the same.
    """

    entry: Entry
    score: float
    likes: int
    replies: int
    echoes: int


class Story(Struct, frozen=True):
    """A story as it stands.

    `pace` is its articles an hour of late, with ten posts counting as one article. `rise` is how
    far that lies above its pace over the last day, and is negative for a story that is fading.
    `summary` is the opening of its lead, or else of its description.
    """

    target: Target
    headline: str
    is_open: bool
    pace: float
    rise: float
    sources: int
    posts: int
    lead: Coverage | None
    coverage: tuple[Coverage, ...]
    picks: tuple[Pick, ...]
    cited: tuple[Document, ...]
    summary: str = ""
