"""Citeworthy reads news and social streams and shows the few documents worth citing.

The names in `__all__` are the public API; see docs/python.md.
"""

from citeworthy.errors import CiteworthyError, InputError, NotFoundError, Problem, WorkspaceError
from citeworthy.evaluation.measures import evaluate
from citeworthy.evaluation.replay import replay
from citeworthy.evaluation.stories import replay_stories
from citeworthy.evaluation.tags import replay_tags
from citeworthy.matching.scanning import scan
from citeworthy.records import (
    GRADES,
    Article,
    Assessment,
    Document,
    Follow,
    Grade,
    Judgment,
    Kind,
    Mention,
    Settings,
    Target,
)
from citeworthy.results import Entry, Imported, Reason, Status
from citeworthy.sources.datasets import Dataset
from citeworthy.sources.files import read_records
from citeworthy.text.passages import Passage
from citeworthy.workspace import Workspace

__all__ = [
    "GRADES",
    "Article",
    "Assessment",
    "CiteworthyError",
    "Dataset",
    "Document",
    "Entry",
    "Follow",
    "Grade",
    "Imported",
    "InputError",
    "Judgment",
    "Kind",
    "Mention",
    "NotFoundError",
    "Passage",
    "Problem",
    "Reason",
    "Settings",
    "Status",
    "Target",
    "Workspace",
    "WorkspaceError",
    "evaluate",
    "read_records",
    "replay",
    "replay_stories",
    "replay_tags",
    "scan",
]
