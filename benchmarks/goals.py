"""Every goal, once. A benchmark records what it measured as a line of its output."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tables import heading, line

LEAST, MOST = "at least", "at most"
SCORE, RATIO, SECONDS, MB = "{:.3f}", "{:,.2f}", "{:,.0f} s", "{:,.0f} MB"
INFLECTED = ("ru", "pl", "fi", "de")
FAILED = "**This benchmark failed here.**"
FOOTNOTE = "† The goal was set in words, such as *at once* or *flat*; the number is our reading."

_RECORD = re.compile(r"^Goal (.+): (\S+)\n", re.MULTILINE)


class Goal(NamedTuple):
    key: str
    wording: str
    side: str
    bound: float
    form: str


def _score(stream: str, measure: str, bound: float, against: str = "") -> Goal:
    wording = f"`{stream}` {measure}" + f", against {against}" * bool(against)
    return Goal(f"{stream} {measure}", wording, LEAST, bound, SCORE)


def _inflected(stream: str) -> list[Goal]:
    key, wording = f"{stream} withheld", f"`{stream}`, judgments withheld"
    return [
        Goal(f"{key} hits_shown", f"{wording}, hits_shown", LEAST, 0.92, SCORE),
        Goal(f"{key} pairs_a_hit", f"{wording}, pairs for each hit", MOST, 1.2, RATIO),
    ]


# The bounds that stand for a paper's method are what `citeworthy study` gave for it.
_TWENTY, _MODELS = "the best of the KBA paper's twenty", "the best of Models A, B and C"
_FIRST = "`reuters` and `optech-threads`"
_ENTITIES = "`optech-topics`, `replab` and `wikinews`"

GOALS = {
    "quality": [
        _score("reuters", "ap", 0.90),
        _score("reuters", "f1", 0.82),
        Goal("reuters withheld ap", "`reuters` ap, judgments withheld", LEAST, 0.70, SCORE),
        _score("optech-topics", "candidate_recall", 0.80),
        _score("optech-topics", "ap", 0.16),
        _score("optech-topics", "f1", 0.26),
        _score("replab", "candidate_recall", 0.99),
        _score("replab", "accuracy", 0.91),
        _score("wikinews", "ap", 0.80),
        _score("optech-threads", "ap", 0.44),
        _score("optech-threads", "f1", 0.46),
        _score("blog-comments", "ap", 0.13),
        *(_score(stream, "hits_shown", 0.95) for stream in ("replab", "reuters", "wikinews")),
        Goal("replab misses_shown", "`replab`, share of namesakes shown", MOST, 0.45, SCORE),
        _score("optech-topics", "hits_shown", 0.72),
        _score("reuters-subjects", "mean_ap", 0.87),
        _score("reuters-subjects", "hits_shown", 0.95),
        Goal(
            "reuters-subjects withheld mean_ap",
            "`reuters-subjects` mean_ap, judgments withheld",
            LEAST,
            0.76,
            SCORE,
        ),
        *(goal for language in INFLECTED for goal in _inflected(f"inflected-{language}")),
        _score("reuters", "ap", 0.696, _TWENTY),
        _score("optech-topics", "ap", 0.036, _TWENTY),
        _score("replab", "ap", 0.833, _TWENTY),
        _score("wikinews", "ap", 0.611, _TWENTY),
        _score("optech-threads", "ap", 0.363, _MODELS),
        _score("blog-comments", "ap", 0.077, _MODELS),
    ],
    "namesakes": [
        Goal("true shown", "`replab` after ten marks, true tweets shown", LEAST, 0.90, SCORE),
        Goal("namesakes shown", "`replab` after ten marks, namesakes shown", MOST, 0.60, SCORE),
    ],
    "shortlists": [
        _score("optech-threads", "recall@5", 0.70),
        _score("optech-threads", "recall@10", 0.87),
        _score("optech-threads", "right_post@10", 0.80),
        Goal("shortlist over six years", "Shortlist, times the inbox's time", MOST, 2, RATIO),
        Goal("shortlist in one week", "The same, 10,000 documents in its period", MOST, 2, RATIO),
    ],
    "publishing_archive": [
        Goal("citations", "`learn` on `optech-site`, citations found", LEAST, 0.95, SCORE),
        Goal("placements", "`learn` on `optech-site`, topic placements right", LEAST, 0.9, SCORE),
    ],
    "pages_passages": [
        _score("wikipedia-sources", "hit@1", 0.55),
        _score("wikipedia-sources", "held out hit@1", 0.55),
        _score("wikipedia-sources", "hit@3", 0.75),
        _score("wikipedia-sources", "known_auc", 0.82),
    ],
    "pages_changes": [Goal("changes right", '"May change" is right', LEAST, 0.8, SCORE)],
    "pages_wikipedia": [
        Goal("comparison", "Comparing with a long page, 99th percentile", MOST, 50, "{:,.0f} ms")
    ],
    "stories_forming": [_score("news-events", "bcubed_f1", 0.90)],
    "tags_replay": [
        _score("congress", "hit@1", 0.60),
        _score("congress", "hit@5", 0.79),
        _score("congress", "hit@1", 0.453, "E-TweetSense on a sample"),
        Goal("congress seconds", "Replay of `congress`", MOST, 300, SECONDS),
    ],
    "replays": [
        Goal("first seconds", f"Slowest replay of {_FIRST}", MOST, 60, SECONDS),
        Goal("first memory", f"Most memory for {_FIRST}", MOST, 1_000, MB),
        Goal("entities seconds", f"Slowest replay of {_ENTITIES}", MOST, 120, SECONDS),
        Goal("entities memory", f"Most memory for {_ENTITIES}", MOST, 1_500, MB),
        Goal("comments seconds", "Replay of `blog-comments`", MOST, 180, SECONDS),
        Goal("comments memory", "Memory for `blog-comments`", MOST, 2_000, MB),
    ],
    "scan_percolator": [Goal("scan", "`scan`, times the percolator's best", LEAST, 6, RATIO)],
    "scan_queries": [
        Goal(
            "queries", "`scan`, 10,000 mixed queries, times the percolator's best", LEAST, 3, RATIO
        ),
        Goal(
            "unexplained",
            "Its differences from the percolator that are unexplained",
            MOST,
            0.5,
            "{:,.0f}",
        ),
    ],
    "scan_names": [Goal("names", "`scan` time, 100,000 names over 10,000", MOST, 2, RATIO)],
    "import_speed": [
        Goal("import", "`import`, 10,000 targets, times the percolator's best", LEAST, 0.2, SCORE),
        Goal("stream time", "Ten times the stream, times the time", MOST, 12, RATIO),
        Goal("stream memory", "Ten times the stream, times the memory", MOST, 1.5, RATIO),
    ],
    "beside_commit": [
        Goal("import speed", "`import`, 10,000 targets, times the speed of 0.3.0", LEAST, 3, RATIO),
        Goal("import file", "`import`, times the file of 0.3.0", MOST, 0.5, RATIO),
        Goal("import memory", "`import`, times the memory of 0.3.0", MOST, 1.5, RATIO),
        Goal("scan speed", "`scan`, times the speed of 0.3.0", LEAST, 1, RATIO),
    ],
    "after_judgment": [
        Goal("after judgment", "A document after a judgment, times the usual time", MOST, 2, RATIO)
    ],
    "large_store": [
        Goal("restart", "Restart, a million documents over 100,000", MOST, 2, RATIO),
        Goal("at once", "`--help` and `status`, the slower †", MOST, 1, "{:.2f} s"),
        Goal("inbox", "Inbox page, a million documents over 10,000", MOST, 2, RATIO),
        Goal("judgment", "A judgment, a million documents over 10,000", MOST, 2, RATIO),
    ],
    "desk_busy": [Goal("busy", "A busy desk, nine answers in ten †", MOST, 1_000, "{:,.0f} ms")],
    "live_jetstream": [
        Goal("jetstream", "`follow`, Jetstream posts a second", LEAST, 550, "{:,.0f}"),
        Goal("jetstream memory", "`follow`, memory at the end over half way †", MOST, 1.1, RATIO),
    ],
    "files_memory": [
        Goal("jsonl", "`convert`, 1 GB of JSON Lines", MOST, 300, MB),
        Goal("warc", "`convert`, 1 GB of WARC", MOST, 300, MB),
    ],
    "tags_speed": [
        Goal("tags", "Hashtags, posts a second", LEAST, 220, "{:,.0f}"),
        Goal("tags history", "Hashtags, ten times the history, times the time", MOST, 2, RATIO),
        Goal("tags memory", "Hashtags, memory", MOST, 1_500, MB),
    ],
    "models_speed": [
        Goal("B literal", "Model B, times the literal equations' speed", LEAST, 100, "{:,.0f}"),
        Goal("C literal", "Model C, times the literal equations' speed", LEAST, 100, "{:,.0f}"),
    ],
    "models_memory": [
        Goal("thesis memory", "Models B and C, most memory for 322,000 posts", MOST, 2_000, MB),
        Goal("viral memory", "Models B and C, most memory for a viral story †", MOST, 2_000, MB),
    ],
    "profiles_dump": [
        Goal("dump", "Ten times the Wikipedia dump, times the memory †", MOST, 1.1, RATIO),
        Goal("kba", "KBA scorer, distance from the official F †", MOST, 1e-6, "{:.7f}"),
    ],
    "upkeep_faults": [
        Goal("faults", "Trials cut short by a fault, with no harm done", LEAST, 200, "{:,.0f}")
    ],
}


def record(key: str, measured: float | None) -> None:
    """Tell a figure, or with None that it was skipped. Of several for a key the worst counts."""
    print(f"Goal {key}: {'skipped' if measured is None else float(measured)}", flush=True)


def without_records(output: str) -> str:
    return _RECORD.sub("", output).strip()


def rows(outputs: dict[str, str]) -> dict[str, str]:
    """By its wording, the row of each goal of the benchmarks whose outputs are given."""
    return {
        goal.wording: _row(goal, outputs[benchmark])
        for benchmark, goals in GOALS.items()
        if benchmark in outputs
        for goal in goals
    }


def table(lines: Iterable[str]) -> str:
    return "\n".join([heading("Figure", "Measured", "Goal", "Ratio", "Verdict"), *lines])


def _row(goal: Goal, output: str) -> str:
    values = [value for key, value in _RECORD.findall(output) if key == goal.key]
    bound, failed = f"{goal.side} {goal.form.format(goal.bound)}", FAILED in output
    if not values or "skipped" in values:
        verdict = "skipped" if values else "**failed**" if failed else "**not measured**"
        return line(goal.wording, "", bound, "", verdict)
    measured = (min if goal.side == LEAST else max)(map(float, values))
    met = measured >= goal.bound if goal.side == LEAST else measured <= goal.bound
    verdict = ("met" if met else "**missed**") + ", in a run that **failed**" * failed
    ratio = f"{measured / goal.bound:.2f}"
    return line(goal.wording, goal.form.format(measured), bound, ratio, verdict)
