from math import exp, isnan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.candidates.threads import Post, Thread
from citeworthy.index.tables import Table
from citeworthy.index.tallies import Tally
from citeworthy.model.records import DAY, Mention
from citeworthy.ranking.statistics.activity import Activity
from citeworthy.ranking.statistics.history import History
from citeworthy.store import Database, Store
from tests.support.streams import doc


@given(st.lists(st.floats(0, 90 * DAY), min_size=1, max_size=20).map(sorted))
def test_fading_counts_agree_with_the_literal_sum(times):
    activity = Activity()
    for time in times:
        activity = activity.plus_one(time)
    now = times[-1] + 100
    assert activity.at(now).daily == pytest.approx(sum(exp((t - now) / DAY) for t in times))


def test_a_change_of_mind_corrects_a_tally():
    tally = Tally()
    for document in range(7):
        tally.add(document, hit=False, before=None)
    tally.add(6, hit=True, before=False)
    assert (round(tally.judged), tally.cited, tally.recent_share) == (7, 1, 0.2)


def test_citing_what_never_matched_is_no_credit_to_surnames():
    store = Store(Database(None))
    history = History(store.history, now=0)
    history.learn(Pair(Arrival(1, 0, doc(1, "No name")), "ada", []), hit=True, before=None)
    surname = Pair(Arrival(2, 0, doc(2, "Quill")), "ada", [Mention("Quill", False, 0, 5, True)])
    record = history.record(surname)
    assert (record.target.cited, record.match.cited, record.sort.cited) == (1, 0, 0)
    store.database.close()


def test_a_posts_place_in_its_thread():
    thread = Thread()
    first = thread.add(doc(0, "a", author="x"), 0, Post())
    second = thread.add(doc(1, "b", author="y", reply_to="0"), 60, first)
    third = thread.add(doc(2, "c", author="x", reply_to="1"), 90, second)
    assert isnan(first.by_opener)
    assert (third.position, third.depth, third.thread_age, third.pause) == (2, 2, 90, 30)
    assert (third.voices, third.earlier_turns, third.by_opener) == (2, 1, 1)


def test_entries_expire_whether_or_not_they_were_swept():
    store = Store(Database(None))
    table = Table(store.history, "t", Activity, keep_days=1)
    table.put("a", Activity(daily=5), now=0)
    table.save()
    for each in (table, Table(store.history, "t", Activity, keep_days=1)):
        assert (each.get("a", DAY).daily, each.get("a", DAY + 1).daily) == (5, 0)
    store.history.sweep(DAY + 1)
    assert store.history.load("t", "a") is None
    store.database.close()
