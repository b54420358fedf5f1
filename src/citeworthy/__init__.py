"""Citeworthy reads news and social streams and shows the few documents worth citing.

The names in `__all__` are the public API; see docs/python.md.
"""

from citeworthy.experiments.kba import KbaScore, score_kba
from citeworthy.experiments.kba_runs import run_kba
from citeworthy.experiments.measures import evaluate
from citeworthy.experiments.passages import replay_passages
from citeworthy.experiments.replay import replay
from citeworthy.experiments.stories import replay_stories
from citeworthy.experiments.tags import replay_tags
from citeworthy.formats.datasets import Dataset
from citeworthy.formats.files import read_records
from citeworthy.model.errors import (
    CiteworthyError,
    InputError,
    NetworkError,
    NotFoundError,
    Problem,
    WorkspaceError,
)
from citeworthy.model.judgments import JudgmentEvent
from citeworthy.model.profiles import (
    AmbiguousError,
    Built,
    Choice,
    ContactNeededError,
    Origin,
    Preview,
    Profile,
    Services,
)
from citeworthy.model.publishing import Digest, Export, Learned, Placed, Schedule, Unplaced
from citeworthy.model.records import (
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
from citeworthy.model.results import (
    Copy,
    Entries,
    Entry,
    Imported,
    Judged,
    Mute,
    Passage,
    Period,
    Reason,
    Reliance,
    Status,
    Uptake,
    Yield,
)
from citeworthy.model.sources import (
    Followed,
    Sampled,
    Source,
    SourceCheck,
    SourceOptions,
    SourceStatus,
)
from citeworthy.model.stories import Coverage, Pick, Story
from citeworthy.model.tags import OwnTag, Recovered, Suggestion
from citeworthy.pipeline.scan.scan import Scan, scan
from citeworthy.workspace import Workspace
from citeworthy.workspace.sources import check_source
from citeworthy.workspace.upkeep import Dumped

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
    "Entries",
    "Entry",
    "Export",
    "Follow",
    "Followed",
    "Grade",
    "Imported",
    "InputError",
    "Judged",
    "Judgment",
    "JudgmentEvent",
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
    "Sampled",
    "Scan",
    "Schedule",
    "Services",
    "Settings",
    "Source",
    "SourceCheck",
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
    "check_source",
    "evaluate",
    "read_records",
    "replay",
    "replay_passages",
    "replay_stories",
    "replay_tags",
    "run_kba",
    "scan",
    "score_kba",
]
