"""The inbox: open candidates, graded again with everything that the editor has said by now.

A stored score knows only what came before it. Here the judgments that the stream has not reached
yet are tried out as well, in a transaction that is not kept.
"""

from itertools import groupby
from math import inf

import numpy as np
from msgspec import Struct

from citeworthy.engine import Engine
from citeworthy.features import Matrix, refresh
from citeworthy.features.evidence import Evidence
from citeworthy.grading.examples import Examples, level, unpack
from citeworthy.grading.methods import Method, Ranker
from citeworthy.grading.reasons import reasons
from citeworthy.history.pairs import Arrival, Pair
from citeworthy.records import Grade, Target
from citeworthy.results import Entry
from citeworthy.store import Store
from citeworthy.text.passages import passage

POOL = 1_000
"""So many of the newest, and as many of the best at arrival, are graded again."""


class _SavedRanker(Struct):
    version: tuple[int, int]
    ranker: bytes


class _Candidate(Struct):
    pair: Pair
    target: Target
    row: Matrix
    score_at_arrival: float


def inbox(
    store: Store, method: Method, target: str | None, limit: int, at_least: Grade
) -> list[Entry]:
    """The best `limit` open candidates, for one target or all."""
    with store.database.writing():
        # What is overdue would be learned before the next document anyway, so it can be kept.
        engine = Engine(store, method)
        engine.catch_up()
    with store.database.writing(keep=False):
        engine = Engine(store, method)
        engine.lessons.learn(judged_before=inf, silent_before=engine.history.now)
        candidates = _open_candidates(store, engine, target, max(POOL, limit))
        if not candidates:
            return []
        version = (store.judgments.count("learned"), engine.position.trained_on)
        saved = store.state.get("inbox ranker", _SavedRanker)
        source = saved.ranker if saved and saved.version == version else engine.lessons.examples()
    if isinstance(source, Examples):
        # Training takes seconds, so it is done outside any transaction.
        ranker = method.train(source, engine.settings)
        with store.database.writing():
            if store.state.settings() == engine.settings:
                store.state.put("inbox ranker", _SavedRanker(version, ranker.dump()))
    else:
        ranker = method.load(source, engine.settings)
    return _best(candidates, ranker, limit, at_least)


def _open_candidates(
    store: Store, engine: Engine, target: str | None, most: int
) -> list[_Candidate]:
    stored = sorted(store.assessments.open(target, most), key=lambda each: each.document)
    rows = unpack(stored, store.assessments.layouts())
    targets = {name: store.targets.get(name) for name in {each.target for each in stored}}
    candidates = []
    for number, group in groupby(zip(stored, rows, strict=True), key=lambda each: each[0].document):
        arrival = Arrival(*store.documents.arrival(number))
        for each, row in group:
            pair = Pair(arrival, each.target, *store.assessments.grounds(each.target, number))
            watched = targets[each.target]
            assert watched is not None
            refresh(row, Evidence(pair, watched, engine.context))
            candidates.append(_Candidate(pair, watched, row, each.score))
        # The words are not needed again, and weigh many times the text.
        del arrival.wording
    return candidates


def _best(candidates: list[_Candidate], ranker: Ranker, limit: int, at_least: Grade) -> list[Entry]:
    rows = np.array([candidate.row for candidate in candidates])
    scores, grades = ranker.grade(rows)
    wanted = [index for index, grade in enumerate(grades) if level(grade) >= level(at_least)]
    best = sorted(wanted, key=lambda i: (-scores[i], -candidates[i].pair.arrival.number))[:limit]
    if not best:
        return []
    entries = []
    for index, shares in zip(best, ranker.contributions(rows[best]), strict=True):
        candidate = candidates[index]
        document, mentions = candidate.pair.document, candidate.pair.mentions
        entries.append(
            Entry(
                target=candidate.target,
                document=document,
                score=scores[index],
                grade=grades[index],
                score_at_arrival=candidate.score_at_arrival,
                mentions=tuple(mentions),
                passage=passage(document, () if candidate.pair.is_member else mentions),
                reasons=reasons(candidate.row, shares),
            )
        )
    return entries
