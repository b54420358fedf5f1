import json
from datetime import UTC, datetime, timedelta

import pytest

from citeworthy.model.sources import SourceOptions
from tests.support.servers import Answer, Server, wait_until
from tests.support.services import Mastodon, Sockets, following, health, hold, kept, texts

TAG = "/api/v1/timelines/tag/news"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("citeworthy.connectors.mastodon.GATHER_SECONDS", 0.02)
    monkeypatch.setenv("TOOT_TOKEN", "s3cret")
    with Server() as running:
        yield running


@pytest.fixture
def mastodon(server):
    service = Mastodon(server)
    service.post(1)
    return service


def add(workspace, server, **options):
    return workspace.sources.add("mastodon", options=SourceOptions(server=server.url, **options))


def test_paging_skips_nothing_even_across_a_failure(workspace, server, mastodon):
    workspace.sources.add(f"#news@{server.url}")
    workspace.sources.follow(once=True)
    for number in range(2, 101):
        mastodon.post(number, in_reply_to_id="1")
    mastodon.post(101, visibility="private")
    server[TAG] = mastodon.answer, Answer(status=429, headers={"Retry-After": "0"}), mastodon.answer
    assert workspace.sources.follow(once=True).failing
    assert not workspace.sources.follow(once=True).failing
    assert texts(workspace) == [f"Toot {number}" for number in range(1, 101)]
    assert kept(workspace)[-1].reply_to == kept(workspace)[0].id


@pytest.mark.parametrize("not_understood", [None, Answer(status=404), Answer([])])
def test_rereading_finds_edits_and_deletions(workspace, server, mastodon, not_understood):
    if not_understood:
        server["/api/v1/statuses"] = not_understood
    add(workspace, server, local=True)
    mastodon.post(2)
    mastodon.post(3)
    workspace.sources.follow(once=True)
    assert server.requests[0].query["local"] == "true"
    mastodon.post(1, "Mended", edited_at="2025-03-02T00:00:00Z")
    mastodon.post(3, favourites_count=9)
    del mastodon.statuses[2]
    followed = workspace.sources.follow(once=True)
    assert (followed.revised, followed.deleted, texts(workspace)) == (
        1,
        1,
        ["Mended", "", "Toot 3"],
    )


def test_an_outage_is_not_taken_for_deletions(workspace, server, mastodon):
    add(workspace, server)
    workspace.sources.follow(once=True)
    server["*"] = Answer("<html>Not found</html>", 404)
    assert workspace.sources.follow(once=True).failing
    assert texts(workspace) == ["Toot 1"]


def test_a_closed_or_empty_timeline_is_explained(workspace, server):
    server[TAG] = Answer(status=401), []
    add(workspace, server, tag="#news")
    workspace.sources.follow(once=True)
    assert "wants a token" in health(workspace).error
    workspace.sources.follow(once=True)
    assert (health(workspace).state, "empty" in health(workspace).notice) == ("ok", True)


def test_a_burst_on_a_timeline_that_was_empty_is_read_whole(workspace, server):
    mastodon = Mastodon(server)
    add(workspace, server)
    workspace.sources.follow(once=True)
    for number in range(1, 91):
        mastodon.post(number)
    assert (workspace.sources.follow(once=True).documents, health(workspace).notice) == (90, "")


def test_it_rests_before_the_rate_limit_runs_out(workspace, server, mastodon):
    reset = (datetime.now(UTC) + timedelta(minutes=4)).isoformat()
    limits = {"X-RateLimit-Remaining": "1", "X-RateLimit-Reset": reset}
    server[TAG] = lambda request: Answer(mastodon.answer(request), headers=limits)
    add(workspace, server, tag="news")
    for _ in range(2):
        workspace.sources.follow(once=True)
    assert (len(server.asked(TAG)), texts(workspace)) == (1, ["Toot 1"])


def test_with_a_token_it_streams_and_pages_over_a_break(workspace, server, mastodon):
    def send(connection, event, payload):
        payload = payload if event == "delete" else json.dumps(payload)
        connection.send(json.dumps({"stream": ["list"], "event": event, "payload": payload}))

    def first(connection):
        send(connection, "update", mastodon.post(2))
        send(connection, "status.update", mastodon.post(2, "Mended", edited_at="2025-03-02T00:00Z"))
        send(connection, "delete", mastodon.statuses.pop(1)["id"])
        connection.close()
        mastodon.post(3)

    with Sockets(first, hold) as streaming:
        server["/api/v2/instance"] = {"configuration": {"urls": {"streaming": streaming.url}}}
        add(workspace, server, list="7", token_env="TOOT_TOKEN")
        with following(workspace):
            wait_until(lambda: texts(workspace) == ["", "Mended", "Toot 3"])
    assert streaming.requests[0].query == {"stream": ["list"], "list": ["7"]}
    assert streaming.requests[0].request.headers["Authorization"] == "Bearer s3cret"
    assert server.asked("/api/v1/timelines/list/7")[0].headers["Authorization"] == "Bearer s3cret"
    assert not any(b"s3cret" in file.read_bytes() for file in workspace.path.parent.iterdir())


def test_the_token_is_not_streamed_to_another_host(workspace, server, mastodon):
    with Sockets(hold) as streaming:
        elsewhere = streaming.url.replace("127.0.0.1", "localhost")
        server["/api/v2/instance"] = {"configuration": {"urls": {"streaming": elsewhere}}}
        add(workspace, server, token_env="TOOT_TOKEN")
        with following(workspace):
            wait_until(lambda: "another host" in health(workspace).notice)
    assert (streaming.requests, texts(workspace)) == ([], ["Toot 1"])


def test_a_status_that_arrives_below_the_cursor_is_read(workspace, server, mastodon):
    for number in range(10, 110, 2):
        mastodon.post(number)
    add(workspace, server, tag="news")
    assert workspace.sources.follow(once=True).documents == 40
    for number in range(110, 210, 2):
        mastodon.post(number)
    workspace.sources.follow(once=True)
    mastodon.post(51)
    assert (workspace.sources.follow(once=True).documents, texts(workspace)[-1]) == (1, "Toot 51")


def test_an_account_is_looked_up_where_webfinger_says(workspace, server):
    workspace.profiles.configure(mastodon=server.url + "/{server}")
    actor = {"rel": "self", "href": "https://social.example.org/users/kim"}
    server["/example.org/.well-known/webfinger"] = {"links": [actor]}
    server["/social.example.org/api/v1/accounts/lookup"] = {
        "id": "1",
        "acct": "kim",
        "display_name": "Kim Lee",
    }
    assert workspace.profiles.watch_account("@kim@example.org").name == "Kim Lee"
    assert server.requests[0].query == {"resource": "acct:kim@example.org"}
