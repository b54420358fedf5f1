"""What a comparison with the page, and a verdict on the source, do to a score and its reasons."""

from math import exp, log

from citeworthy.model.pages import Comparison, Finding, Verdict
from citeworthy.model.records import Grade
from citeworthy.model.results import Reason
from citeworthy.text.passages import opening

# In log-odds. No stream has labels for these, so they are set by hand.
_ADDS, _CHANGES, _NOTHING_NEW, _MISSING_SOURCE = 0.5, 1.0, -4.0, -2.0
_RATINGS = {"trusted": 0.7, "unreliable": -1.0}
_BARRED = -6.0
_QUOTED = 90


def tier(comparison: Comparison | None, verdict: Verdict | None) -> int:
    """0 comes first, then 1 for what the editor has already, then 2 for what cannot be cited."""
    if verdict and verdict.is_barred:
        return 2
    return int(bool(comparison and comparison.adds_nothing))


def regraded(
    score: float, grade: Grade, comparison: Comparison | None, verdict: Verdict | None = None
) -> tuple[float, Grade]:
    """A ranker's answer, corrected. Whether the document is about the target is left as it was."""
    if shift := sum(reason.weight for reason in content_reasons(comparison, verdict)):
        score = min(max(score, 1e-9), 1 - 1e-9)
        score = 1 / (1 + exp(-log(score / (1 - score)) - shift))
    if grade == "garbage":
        return score, grade
    findings = comparison.findings if comparison else ()
    if verdict and verdict.is_barred:
        return score, "neutral"
    if any(each.needs_citation or each.mark == "changes" for each in findings):
        grade = "useful" if grade == "neutral" else grade
    if comparison and comparison.adds_nothing:
        return score, "useful" if any(each.needs_citation for each in findings) else "neutral"
    return score, grade


def content_reasons(comparison: Comparison | None, verdict: Verdict | None) -> list[Reason]:
    """What the document says to the page, and then what speaks for or against its site."""
    reasons = [reason] if comparison and (reason := _content_reason(comparison)) else []
    if verdict and (weight := _BARRED if verdict.is_barred else _RATINGS.get(verdict.rating)):
        reasons.append(Reason(str(verdict), weight))
    return reasons


def _content_reason(comparison: Comparison) -> Reason | None:
    if comparison.standing == "cited":
        return Reason("your page cites this already", _NOTHING_NEW)
    if not comparison.findings:
        return Reason("a copy of your page", _NOTHING_NEW) if comparison.adds_nothing else None
    first = comparison.findings[0]
    if comparison.against == "cited":
        if comparison.adds_nothing:
            return Reason("you have cited this news already", _NOTHING_NEW)
        # The ranker has learned what novelty is worth here, so this only explains.
        return Reason(_addition(first, "what you cited"), 1e-6)
    if comparison.standing == "copies":
        return Reason(f"a copy of your page, {_place(first)}", _NOTHING_NEW)
    if comparison.standing == "retells":
        weight = _MISSING_SOURCE if first.needs_citation else _NOTHING_NEW
        return Reason(f"your page has this, {_place(first)}", weight)
    return Reason(_addition(first, "your page"), _CHANGES if first.mark == "changes" else _ADDS)


def _addition(finding: Finding, other: str) -> str:
    if finding.mark == "changes":
        return f"may change {other}: {finding.old_value} to {finding.new_value}"
    return f"adds: {opening(finding.text, _QUOTED)}"


def _place(finding: Finding) -> str:
    return f"under {finding.section}" if finding.section else "in its lead"
