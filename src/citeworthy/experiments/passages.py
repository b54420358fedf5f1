"""Replay and measures for the task of ranking a document's sentences against a page."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from statistics import fmean
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct

from citeworthy.formats.datasets import Dataset
from citeworthy.formats.fields import plain_cause
from citeworthy.formats.files import AnyPath
from citeworthy.formats.jsonl import read_jsonl
from citeworthy.model.errors import InputError, OnProblem, Problem, refuse
from citeworthy.model.records import Document
from citeworthy.pipeline.intake import OnProgress

if TYPE_CHECKING:
    from citeworthy.ranking.pages.comparison import DocumentSentences
    from citeworthy.ranking.pages.model import Weights

LONGEST_PASSAGE = 400
_NO_TIME = datetime(1970, 1, 1, tzinfo=UTC)


class Case(Struct, frozen=True):
    """A target's name, its page in Markdown, and a document."""

    id: str
    name: str
    page: str
    text: str
    title: str | None = None


class RankedPassage(Struct, frozen=True):
    """A sentence's span in the text, and how far the page says it already."""

    start: int
    end: int
    known: float


class RankedPassages(Struct, frozen=True):
    """The answer for one case, the most worth citing first."""

    case: str
    passages: list[RankedPassage]


class TruePassages(Struct, frozen=True):
    """What an editor's sentence rests on, with the page from before or after it was written."""

    case: str
    when: Literal["before", "after"]
    spans: list[tuple[int, int]]

    def holds(self, start: int, end: int) -> bool:
        """Whether a passage counts as one of them."""
        return end - start <= LONGEST_PASSAGE and any(start < b and a < end for a, b in self.spans)


def replay_passages(
    folder: AnyPath, *, on_problem: OnProblem = refuse, on_progress: OnProgress | None = None
) -> Iterator[RankedPassages]:
    """Each of a dataset's cases on its own."""
    for case, sentences in analysed_cases(Dataset(folder), on_problem):
        yield ranked(case, sentences)
        if on_progress:
            on_progress(1)


def analysed_cases(
    dataset: Dataset, on_problem: OnProblem = refuse
) -> Iterator[tuple[Case, "DocumentSentences"]]:
    """Each case with its document's sentences, as the product compares them with a page."""
    # Imported late: the parsers take a while to load.
    from citeworthy.formats.pages.reading import read_page
    from citeworthy.ranking.pages.comparison import DocumentSentences
    from citeworthy.ranking.pages.index import PageIndex

    if (path := dataset.table("cases")) is None:
        raise InputError(f"{dataset.folder} has no cases.jsonl, which the task of passages needs")
    for line, values in read_jsonl(path, on_problem):
        try:
            case = msgspec.convert(values, Case)
            index = PageIndex(read_page("markdown", case.page))
        except msgspec.ValidationError as error:
            on_problem(Problem(str(path), line, plain_cause(error)))
        except InputError as error:
            on_problem(Problem(str(path), line, f"its page cannot be read: {error}"))
        else:
            document = Document(case.id, _NO_TIME, case.text, case.title or "")
            yield case, DocumentSentences(document, index, [case.name])


def ranked(
    case: Case, analysed: "DocumentSentences", weights: "Weights | None" = None
) -> RankedPassages:
    """A case's answer. The headline is no part of the text, and is left out."""
    pairs = ((analysed.sentences[n], analysed.matches[n]) for n in analysed.order(weights))
    return RankedPassages(
        case.id, [RankedPassage(s.start, s.end, round(m.known, 4)) for s, m in pairs if s.end]
    )


def measure_passages(
    truth: Sequence[TruePassages], run: Iterable[RankedPassages]
) -> dict[str, float]:
    """hit@k on the pages from before, and how well `known` tells the later pages from them."""
    answers = {answer.case: answer.passages for answer in run}
    ranks: list[float] = []
    known: dict[str, list[float]] = {"before": [], "after": []}
    for true in truth:
        passages = enumerate(answers.get(true.case, ()), 1)
        right = [(rank, p.known) for rank, p in passages if true.holds(p.start, p.end)]
        known[true.when].append(max((value for _, value in right), default=0))
        if true.when == "before":
            ranks.append(right[0][0] if right else float("inf"))
    if not all(known.values()):
        raise InputError("the answer key needs cases from both before and after")
    before = sorted(known["before"])
    wins = fmean((bisect_left(before, a) + bisect_right(before, a)) / 2 for a in known["after"])
    within = {f"hit@{k}": fmean(rank <= k for rank in ranks) for k in (1, 3)}
    return {"cases": len(ranks), **within, "known_auc": wins / len(before)}
