"""Stories. One is removed and restored like any other target."""

from typing import Annotated

from fastapi import Query

from citeworthy.model.records import Target
from citeworthy.model.stories import Story
from citeworthy.web.api.routing import FIELD, Routes, Text
from citeworthy.web.pool import Lent

router = Routes("Stories")


@router.get("/stories")
def stories(
    workspace: Lent,
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    closed: bool = False,
) -> list[Story]:
    """The open stories, the rising ones first; or the `closed` ones, the latest first."""
    listed = workspace.stories.closed if closed else workspace.stories.rising
    return listed(limit=limit, offset=offset)


@router.get("/story")
def story(workspace: Lent, id: str) -> Story:
    """One story, with its coverage and the posts worth citing."""
    return workspace.stories.get(id)


@router.post("/story/merge")
def merge_stories(workspace: Lent, id: Text, into: Text) -> Target:
    """Give one story's articles, posts and judgments to another. The answer is the one left."""
    return workspace.stories.merge(id, into).target


@router.post("/story/split")
def split_story(workspace: Lent, id: Text, documents: Annotated[list[str], FIELD]) -> Target:
    """Make a new story of some of a story's articles, and answer with it."""
    return workspace.stories.split(id, documents).target
