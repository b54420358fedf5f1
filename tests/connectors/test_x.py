import time

import pytest

from citeworthy import InputError
from citeworthy.model.sources import SourceOptions
from tests.support.servers import Answer, Server
from tests.support.services import X, health, kept, texts

SEARCH = "/2/tweets/search/recent"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("CITEWORTHY_X_TOKEN", "s3cret")
    with Server() as running:
        yield running


@pytest.fixture
def x(server):
    return X(server)


@pytest.fixture
def search(workspace, server, x):
    """Follows once, after giving the source any options."""

    def run(**options):
        if options:
            given = SourceOptions(server=server.url, query="ada", **options)
            workspace.sources.add("x", options=given)
        return workspace.sources.follow(once=True)

    return run


def test_pages_are_read_to_the_end_and_graded_oldest_first(workspace, server, x, search):
    search(cap=100)
    x.post(1)
    search()
    x.post(*range(2, 251))
    search()
    search()
    assert texts(workspace) == [f"Post {number}" for number in range(1, 251)]
    assert [r.query.get("since_id") for r in server.requests] == [None, None, "1", "1", "1", "250"]
    assert server.requests[0].headers["Authorization"] == "Bearer s3cret"


def test_a_429_between_pages_loses_nothing_and_buys_nothing_twice(workspace, server, x, search):
    x.post(*range(1, 151))
    limited = Answer(status=429, headers={"x-rate-limit-reset": str(int(time.time()))})
    server[SEARCH] = x.search, limited, x.search
    assert search(cap=100).failing
    assert not search().failing
    assert (len(kept(workspace)), x.bill) == (150, 150 * 15)


def test_the_cap_holds_across_runs_until_it_is_raised(workspace, x, search):
    x.post(*range(1, 201))
    search(cap=1)
    search()
    assert 850 < x.bill <= 1_000
    assert "spending cap of $1.00" in health(workspace).error
    search(cap=20)
    assert (health(workspace).state, len(kept(workspace))) == ("ok", 200)


def test_an_answer_that_was_lost_counts_as_paid_for(server, x, search):
    x.post(*range(1, 201))
    server[SEARCH] = lambda request: Answer(x.search(request), drop=True)
    search(cap=1)
    search()
    assert 0 < x.bill <= 1_000


@pytest.mark.parametrize("learn", [False, True])
def test_its_posts_are_left_out_of_learning_unless_asked(workspace, x, search, learn):
    x.post(1)
    search(cap=5, learn=learn)
    assert kept(workspace)[0].no_learning is not learn


def test_after_a_week_away_it_starts_anew_and_says_so(workspace, x, search):
    x.post(1)
    search(cap=5)
    x.post(9)
    x.oldest = 5
    assert (search().documents, "seven days" in health(workspace).notice) == (1, True)


def test_posts_are_rechecked_daily_for_deletions(workspace, server, x, search, monkeypatch):
    x.post(1, 2)
    search(cap=5)
    del x.posts[1]
    assert (search().deleted, server.asked("/2/tweets")) == (0, [])
    monkeypatch.setattr("citeworthy.connectors.x._RECHECK_AFTER", 0)
    assert (search().deleted, texts(workspace)) == (1, ["", "Post 2"])


def test_a_refusal_is_shown_in_its_own_words_but_for_the_token(workspace, server, search):
    server[SEARCH] = Answer({"errors": [{"message": "Unbalanced quotes for s3cret"}]}, 400)
    search(cap=5)
    assert health(workspace).error.endswith("400 Bad Request: Unbalanced quotes for …")


def test_the_newer_field_names_are_used_once_the_older_are_refused(workspace, server, x, search):
    refusal = {"errors": [{"message": "The query parameter [tweet.fields] is not one of [query]"}]}
    server[SEARCH] = lambda r: Answer(refusal, 400) if "tweet.fields" in r.query else x.search(r)
    x.post(1)
    assert (search(cap=10).failing, search().failing, texts(workspace)) == ((), (), ["Post 1"])
    assert ["post.fields" in each.query for each in server.asked(SEARCH)] == [False, True, True]


def test_a_query_that_x_would_refuse_is_not_added(workspace, server):
    with pytest.raises(InputError, match="at most 512"):
        workspace.sources.add("x", options=SourceOptions(server=server.url, query="a" * 513, cap=5))
