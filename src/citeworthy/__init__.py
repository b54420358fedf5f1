"""Citeworthy reads news and social streams and shows the few documents worth citing.

The names in `__all__` are the public API; see docs/python.md.
"""

from citeworthy.errors import CiteworthyError, InputError, NotFoundError, Problem, WorkspaceError
from citeworthy.evaluation.kba import KbaScore, score_kba
from citeworthy.evaluation.kba_runs import run_kba
from citeworthy.evaluation.measures import evaluate
from citeworthy.evaluation.replay import replay
from citeworthy.evaluation.stories import replay_stories
from citeworthy.evaluation.tags import replay_tags
from citeworthy.live.records import Followed, Source, SourceOptions, SourceStatus
from citeworthy.network.errors import NetworkError
from citeworthy.profiles.records import (
    AmbiguousError,
    Built,
    Choice,
    ContactNeededError,
    Origin,
    Preview,
    Profile,
    Services,
)
from citeworthy.publishing.results import Digest, Export, Learned, Placed, Schedule, Unplaced
from citeworthy.records import (
    GRADES,
    Account,
    Article,
    Assessment,
    Deletion,
    Document,
    Follow,
    Grade,
    Judgment,
    Kind,
    Like,
    Mention,
    Relations,
    Settings,
    Target,
    Tie,
)
from citeworthy.results import (
    Copy,
    Entry,
    Imported,
    Judged,
    Mute,
    Period,
    Reason,
    Reliance,
    Status,
    Uptake,
    Yield,
)
from citeworthy.scanning.scan import Scan, scan
from citeworthy.sources.datasets import Dataset
from citeworthy.sources.files import read_records
from citeworthy.stories.results import Coverage, Pick, Story
from citeworthy.tags.results import OwnTag, Recovered, Suggestion
from citeworthy.text.passages import Passage
from citeworthy.upkeep.facade import Dumped
from citeworthy.workspace import Workspace

__all__ = [
    "GRADES",
    "Account",
    "AmbiguousError",
    "Article",
    "Assessment",
    "Built",
    "Choice",
    "CiteworthyError",
    "ContactNeededError",
    "Copy",
    "Coverage",
    "Dataset",
    "Deletion",
    "Digest",
    "Document",
    "Dumped",
    "Entry",
    "Export",
    "Follow",
    "Followed",
    "Grade",
    "Imported",
    "InputError",
    "Judged",
    "Judgment",
    "KbaScore",
    "Kind",
    "Learned",
    "Like",
    "Mention",
    "Mute",
    "NetworkError",
    "NotFoundError",
    "Origin",
    "OwnTag",
    "Passage",
    "Period",
    "Pick",
    "Placed",
    "Preview",
    "Problem",
    "Profile",
    "Reason",
    "Recovered",
    "Relations",
    "Reliance",
    "Scan",
    "Schedule",
    "Services",
    "Settings",
    "Source",
    "SourceOptions",
    "SourceStatus",
    "Status",
    "Story",
    "Suggestion",
    "Target",
    "Tie",
    "Unplaced",
    "Uptake",
    "Workspace",
    "WorkspaceError",
    "Yield",
    "evaluate",
    "read_records",
    "replay",
    "replay_stories",
    "replay_tags",
    "run_kba",
    "scan",
    "score_kba",
]
