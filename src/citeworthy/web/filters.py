"""The inbox's filters, as a page's or an API call's query gives them."""

from datetime import date, datetime, time, timedelta
from typing import Annotated, Any

from pydantic import BaseModel, Field, model_validator

from citeworthy.model.records import Grade
from citeworthy.model.results import Entries
from citeworthy.workspace import Workspace

PAGE = 25
MOST_ENTRIES = 500

Day = Annotated[date, Field(ge=date(1000, 1, 1), le=date(9000, 1, 1))]


class Filters(BaseModel):
    """Days are those of the machine that serves the desk, like the times that it shows."""

    target: str | None = Field(None, description="A target's id or name.")
    q: str = Field("", description='Words, "a phrase", a prefix* or a -word to leave out.')
    at_least: Grade | None = Field(
        None, description="The lowest grade: by default neutral, and in a search garbage."
    )
    source: str | None = None
    lang: str | None = None
    since: Day | None = Field(None, description="The first day.")
    until: Day | None = Field(None, description="The last day.")
    backlog: bool = Field(False, description="The old entries, in place of the recent ones.")
    limit: int = Field(PAGE, ge=1, le=MOST_ENTRIES)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value != ""}

    @property
    def changed(self) -> dict[str, Any]:
        """Those that differ from the default."""
        return self.model_dump(exclude_defaults=True)

    def entries(self, workspace: Workspace) -> Entries:
        """The inbox, without waiting for any training."""
        if self.q:
            workspace.desk.index_some()
        return workspace.inbox(
            self.target,
            limit=self.limit,
            at_least=self.at_least or ("garbage" if self.q.strip() else "neutral"),
            search=self.q,
            source=self.source,
            lang=self.lang,
            since=midnight(self.since) if self.since else None,
            until=midnight(self.until + timedelta(1)) if self.until else None,
            part="backlog" if self.backlog else "recent",
            wait=False,
        )


def midnight(day: date) -> datetime:
    """When a day begins here."""
    return datetime.combine(day, time()).astimezone()
