"""What a comparison with the page, and a verdict on the source, do to a score and its reasons."""

from collections.abc import Sequence
from math import exp, log

from citeworthy.model.pages import Comparison, Finding, Verdict
from citeworthy.model.records import Grade
from citeworthy.model.results import Reason
from citeworthy.text.passages import opening

# In log-odds. No stream has labels for these, so they are rules of thumb.
_CHANGES, _NOTHING_NEW, _MISSING_SOURCE, _NOTHING_TOLD = 1.0, -6.0, -3.0, -3.0
_ONLY_DETAILS = -2.0
_RATINGS = {"trusted": 0.7, "unreliable": -1.0}
_BARRED = -9.0
# That a document adds something is what the ranker takes for granted, so this moves no score.
_ADDS = 0.01
_SUREST = 0.99
_QUOTED = 80


def tier(comparison: Comparison | None, verdict: Verdict | None) -> int:
    """0 comes first, then 1 for what the editor has already, then 2 for what cannot be cited."""
    if verdict and verdict.is_barred:
        return 2
    return int(bool(comparison and comparison.adds_nothing))


def regraded(
    score: float, grade: Grade, comparison: Comparison | None, verdict: Verdict | None = None
) -> tuple[float, Grade]:
    """A ranker's answer, corrected. Whether the document is about the target is left as it was."""
    if shift := sum(r.weight for r in _content_reasons(comparison, verdict) if r.weight != _ADDS):
        score = min(max(score, 1e-9), 1 - 1e-9)
        score = min(1 / (1 + exp(-log(score / (1 - score)) - shift)), max(score, _SUREST))
    if grade == "garbage":
        return score, grade
    findings = comparison.findings if comparison else ()
    if (verdict and verdict.is_barred) or (comparison and _tells_nothing(comparison)):
        return score, "neutral"
    changes = any(each.mark == "changes" for each in findings)
    if changes or any(each.needs_citation for each in findings):
        grade = "useful" if grade == "neutral" else grade
    if comparison and comparison.headline_known and not changes:
        grade = "useful" if grade == "vital" else grade
    if comparison and comparison.adds_nothing:
        return score, "useful" if any(each.needs_citation for each in findings) else "neutral"
    return score, grade


def all_reasons(
    comparison: Comparison | None, verdict: Verdict | None, of_ranker: Sequence[Reason]
) -> tuple[Reason, ...]:
    """Content first. The ranker's reasons are left out where they no longer decide anything."""
    kept = [] if tier(comparison, verdict) else list(of_ranker)
    if comparison and comparison.against == "page":
        kept = [r for r in kept if r.weight > 0][:2] + [r for r in kept if r.weight < 0][:1]
    return (*_content_reasons(comparison, verdict), *kept)


def _content_reasons(comparison: Comparison | None, verdict: Verdict | None) -> list[Reason]:
    """What the document says to the page, and then what speaks for or against its site."""
    reasons = [reason] if comparison and (reason := _content_reason(comparison)) else []
    if comparison and comparison.standing == "adds":
        changes = (each for each in comparison.findings if each.mark == "changes")
        if found := next(changes, None):
            change = f"{found.old_value} to {found.new_value}"
            reasons.append(Reason(f"may change {change} on your page, {_place(found)}", _CHANGES))
        elif comparison.headline_known:
            reasons.append(Reason("your page has its main news", _ONLY_DETAILS))
    if verdict and (weight := _BARRED if verdict.is_barred else _RATINGS.get(verdict.rating)):
        reasons.append(Reason(str(verdict), weight))
    return reasons


def _content_reason(comparison: Comparison) -> Reason | None:
    if comparison.standing == "cited":
        return Reason("your page cites this already", _NOTHING_NEW)
    if not comparison.findings:
        return Reason("a copy of your page", _NOTHING_NEW) if comparison.adds_nothing else None
    first = comparison.findings[0]
    if comparison.against == "cited" and comparison.adds_nothing:
        return Reason("you have cited this news already", _NOTHING_NEW)
    if comparison.standing == "copies":
        return Reason(f"a copy of your page, {_place(first)}", _NOTHING_NEW)
    if comparison.standing == "retells":
        weight = _MISSING_SOURCE if first.needs_citation else _NOTHING_NEW
        return Reason(f"your page has this, {_place(first)}", weight)
    if _tells_nothing(comparison):
        return Reason("has only a question, a remark or a caption on this", _NOTHING_TOLD)
    is_news = comparison.standing == "adds" and first.mark == "new"
    return Reason(f"adds: {opening(first.text, _QUOTED)}", _ADDS) if is_news else None


def _tells_nothing(comparison: Comparison) -> bool:
    """A bare link has no findings, and may still lead to something that the page needs."""
    is_unknown = comparison.against == "page" and comparison.standing == "unknown"
    return is_unknown and bool(comparison.findings)


def _place(finding: Finding) -> str:
    return f"under {finding.section}" if finding.section else "in its lead"
