import json
import socket
import subprocess
import sys
import time
from itertools import islice

import pytest

from citeworthy import Follow, InputError
from citeworthy.formats.readers.bluesky import FOLLOW, LIKE
from citeworthy.model.clock import wall_clock
from citeworthy.model.records import DAY
from citeworthy.model.sources import SourceOptions
from citeworthy.pipeline.following.thinning import thin
from citeworthy.store.tags import StoredTags
from tests.support.servers import Server, wait_until
from tests.support.services import START, V1, V2, Jetstream, following, health, hold, kept, texts


@pytest.fixture
def jetstream(monkeypatch):
    for name, seconds in {"GATHER_SECONDS": 0.02, "SILENCE": 0.3}.items():
        monkeypatch.setattr(f"citeworthy.connectors.bluesky.{name}", seconds)
    monkeypatch.delenv("CITEWORTHY_APPVIEW_URL", raising=False)
    with Jetstream() as running:
        yield running


@pytest.fixture(params=[V1, V2], ids=["v1", "v2"])
def added(request, workspace, jetstream):
    return workspace.sources.add(jetstream.url + request.param)


def catch_up(workspace):
    followed = workspace.sources.follow(once=True)
    assert not followed.failing, health(workspace).error
    return followed


def test_posts_edits_and_deletions_resume_from_the_cursor(workspace, jetstream, added):
    for number in range(20):
        jetstream.post(number, f"Post {number}", did=f"did:plc:{min(number, 3)}")
    assert catch_up(workspace).documents == 20
    jetstream.post(0, "Corrected", did="did:plc:0", operation="update")
    jetstream.post(1, did="did:plc:1", operation="delete")
    jetstream.add("account", "did:plc:3", active=False, status="deactivated")
    followed = catch_up(workspace)
    assert (followed.documents, followed.revised, followed.deleted) == (0, 1, 18)
    assert texts(workspace) == ["Corrected", "", "Post 2", *[""] * 17]
    assert "cursor" not in jetstream.requests[0].query and "cursor" in jetstream.requests[1].query
    assert (health(workspace).documents, health(workspace).notice) == (20, "")


def test_no_trouble_on_the_line_loses_or_doubles_a_post(workspace, jetstream, added):
    def after_ten(trouble):
        def script(connection):
            for frame in islice(jetstream.frames(connection), 10):
                connection.send(frame)
            trouble(connection)

        return script

    for number in range(50):
        jetstream.post(number, f"Post {number}")
    troubles = [
        lambda connection: connection.socket.shutdown(socket.SHUT_RDWR),
        hold,
        lambda connection: connection.send(json.dumps({"$type": "error", "error": "TooSlow"})),
        lambda connection: [connection.send(junk) for junk in ("{", "[]", "[" * 100_000)],
        lambda connection: connection.send("x" * 3_000_000),
    ]
    jetstream.scripts[:0] = map(after_ten, troubles)
    with following(workspace):
        wait_until(lambda: health(workspace).documents == 50)
    assert texts(workspace) == [f"Post {number}" for number in range(50)]
    assert "left out" in health(workspace).notice


def test_a_pause_hangs_up_and_resuming_catches_up(workspace, jetstream, monkeypatch):
    monkeypatch.setattr("citeworthy.connectors.bluesky.SILENCE", 60)
    jetstream.scripts = [lambda connection: (jetstream.replay(connection), hold(connection))]
    jetstream.post(1, "One")
    workspace.sources.add(jetstream.url)
    with following(workspace):
        wait_until(lambda: texts(workspace))
        workspace.sources.pause("bluesky")
        wait_until(lambda: jetstream.requests[0].close_code)
        jetstream.post(2, "Two")
        workspace.sources.resume("bluesky")
        wait_until(lambda: texts(workspace) == ["One", "Two"])


def test_unmatched_posts_of_the_whole_network_go_soon(workspace, jetstream, monkeypatch):
    workspace.watch("Ada Quill")
    workspace.sources.add(jetstream.url)
    workspace.sources.add(jetstream.url, options=SourceOptions(accounts=("did:plc:lee",)))
    jetstream.post(1, "Lunch")
    jetstream.post(2, "Ada Quill spoke")
    jetstream.post(3, "Chosen", did="did:plc:lee")
    assert catch_up(workspace).documents == len(texts(workspace)) == 3
    monkeypatch.setattr("citeworthy.pipeline.following.thinning.KEPT_FOR", 0)
    catch_up(workspace)
    assert sorted(texts(workspace)) == ["Ada Quill spoke", "Chosen"]


def test_a_post_that_its_hashtag_held_back_goes_later(workspace, jetstream, monkeypatch):
    monkeypatch.setattr("citeworthy.pipeline.following.thinning.KEPT_FOR", 0)
    workspace.sources.add(jetstream.url)
    jetstream.post(1, "Lunch #soup")
    jetstream.post(2, "Tea")
    catch_up(workspace)
    assert texts(workspace) == ["Lunch #soup"]
    connection, tomorrow = workspace._store.database.connection, time.time() + DAY
    StoredTags(connection).drop_before(1)
    monkeypatch.setattr(wall_clock, "now", lambda: tomorrow)
    assert thin(workspace._store, 60) == 1
    assert not connection.execute("SELECT * FROM pruned").fetchall()


def test_follows_and_likes_are_taken_back(workspace, jetstream, added):
    def commit(collection, key, subject=None):
        change = {"operation": "create", "record": {"subject": subject}} if subject else {}
        details = {"operation": "delete", "collection": collection, "rkey": key} | change
        jetstream.add("commit", "did:plc:kim", **details)

    def column(query):
        return [row[0] for row in workspace._store.database.connection.execute(query)]

    workspace.add([Follow("did:plc:kim", "did:plc:a")])
    for name in "abc":
        commit(FOLLOW, name, f"did:plc:{name}")
        commit(LIKE, name, {"uri": f"at://{name}"})
    catch_up(workspace)
    for collection, key in ((FOLLOW, "a"), (FOLLOW, "b"), (LIKE, "c"), (FOLLOW, "unknown")):
        commit(collection, key)
    commit(FOLLOW, "again", "did:plc:b")
    for _ in range(2):
        catch_up(workspace)
        assert column("SELECT followee FROM follows ORDER BY 1") == ["did:plc:b", "did:plc:c"]
        assert column("SELECT document FROM likes ORDER BY 1") == ["at://a", "at://b"]


def test_a_whole_list_of_follows_shows_the_unfollows(workspace, jetstream, appview):
    earlier = [Follow("did:plc:kim", name, START) for name in ("first", "dropped")]
    workspace.add([*earlier, Follow("did:plc:kim", "undated")])
    workspace.watch("Ada Quill")
    workspace.sources.add(jetstream.url, options=SourceOptions(appview=appview.url))
    jetstream.post(1, "Ada Quill spoke")
    catch_up(workspace)
    follows = dict(workspace._store.graph.followed_by("did:plc:kim"))
    assert (set(follows), follows["first"]) == ({"first", "second", "undated"}, START.timestamp())


def test_a_gap_is_told(workspace, jetstream, added):
    jetstream.post(1, "Before")
    catch_up(workspace)
    jetstream.post(2, "Missed")
    jetstream.post(3, "After", after=200_000)
    jetstream.floor = 2
    catch_up(workspace)
    assert texts(workspace) == ["Before", "After"]
    assert "no longer had the posts from 2025-03-01 00:00 to 2025-03-03" in health(workspace).notice


def test_a_server_that_numbers_anew_is_asked_by_time(workspace, jetstream):
    workspace.sources.add(jetstream.url)
    jetstream.first_seq = 500
    jetstream.post(1, "One")
    catch_up(workspace)
    jetstream.first_seq = 1
    jetstream.post(2, "Two")
    jetstream.post(3, "Three")
    catch_up(workspace)
    assert texts(workspace) == ["One", "Two", "Three"]


@pytest.mark.parametrize("status", [302, 429])
def test_a_refusal_is_a_failure_and_a_redirect_is_not_followed(workspace, jetstream, status):
    def refusal(connection):
        response = connection.respond(status, "")
        response.headers.update({"Location": jetstream.url + V1, "Retry-After": "600"})
        return response

    jetstream.refusal = refusal
    workspace.sources.add(jetstream.url)
    for _ in range(2):
        assert workspace.sources.follow(once=True).failing == ("Bluesky",)
    assert str(status) in health(workspace).error
    assert len(jetstream.requests) == (1 if status == 429 else 2)


def test_once_ends_when_it_has_caught_up_with_a_stream_that_goes_on(workspace, jetstream, added):
    jetstream.post(1, "Old")
    catch_up(workspace)
    jetstream.post(2, "Now", after=time.time() - jetstream.events[0][0].timestamp() + 60)
    jetstream.scripts = [lambda connection: (jetstream.replay(connection), hold(connection))]
    before = len(jetstream.requests)
    assert (catch_up(workspace).documents, len(jetstream.requests)) == (1, before + 1)


@pytest.fixture
def appview():
    def profiles(request):
        assert len(request.queries["actors"]) <= 25
        names = [
            actor.removeprefix("did:plc:").split(".")[0] for actor in request.queries["actors"]
        ]
        shy = [{"val": "!no-unauthenticated"}]
        found = [{"did": f"did:plc:{n}", "handle": f"{n}.example", "labels": shy} for n in names]
        return {"profiles": [each for each in found if "nobody" not in each["did"]]}

    def follows(request):
        page = request.query.get("cursor", "first")
        reply = {"subject": {"did": request.query["actor"]}, "follows": [{"did": page}]}
        return reply | ({"cursor": "second"} if page == "first" else {})

    with Server() as server:
        server["/xrpc/app.bsky.actor.getProfiles"] = profiles
        server["/xrpc/app.bsky.graph.getFollows"] = follows
        yield server


@pytest.mark.parametrize(("path", "others"), [(V1, 0), (V2, 0), (V2, 200)])
def test_chosen_accounts(workspace, jetstream, appview, path, others):
    def add(*accounts):
        options = SourceOptions(server=jetstream.url + path, appview=appview.url, accounts=accounts)
        return workspace.sources.add("bluesky", options=options)

    with pytest.raises(InputError, match=r"no account nobody\.example"):
        add("nobody.example")
    assert add("@Kim.example", *(f"did:plc:{n}" for n in range(others))).name.startswith(
        "Bluesky: "
    )
    jetstream.post(1, "Chosen")
    jetstream.post(2, "Not chosen", did="did:plc:lee")
    catch_up(workspace)
    assert texts(workspace) == ["Chosen"]
    assert ("did:plc:kim" in str(jetstream.requests[0].query)) == (not others)


def test_the_authors_of_candidates_are_looked_up_once_in_batches(workspace, jetstream, appview):
    workspace.watch("Ada Quill")
    workspace.sources.add(jetstream.url, options=SourceOptions(appview=appview.url))
    for name in [*range(29), "nobody"]:
        jetstream.post(1, "Ada Quill spoke", did=f"did:plc:{name}")
    jetstream.post(1, "Nothing of note", did="did:plc:other")
    catch_up(workspace)
    jetstream.post(2, "Later", did="did:plc:0")
    catch_up(workspace)
    asked = appview.asked("/xrpc/app.bsky.actor.getProfiles")
    assert [len(request.queries["actors"]) for request in asked] == [25, 5]
    first, *_, unknown, unmatched, later = (document.account for document in kept(workspace))
    assert (first.handle, first.members_only, later) == ("0.example", True, first)
    assert unknown is unmatched is None
    query = "SELECT followee, count(*) FROM follows GROUP BY followee"
    assert dict(workspace._store.database.connection.execute(query)) == {"first": 20, "second": 20}


@pytest.mark.slow
def test_a_kill_at_any_point_loses_and_doubles_nothing(workspace, jetstream):
    workspace.watch("Ada Quill")
    workspace.sources.add(jetstream.url + V1)
    posts = [f"{'Ada Quill' if n % 50 == 0 else 'Post'} {n}" for n in range(2_500)]
    for number, text in enumerate(posts):
        jetstream.post(number, text)
    jetstream.scripts.insert(0, lambda c: (jetstream.replay(c), hold(c)))
    command = [sys.executable, "-m", "citeworthy", "follow", "--db", workspace.path]
    for delay in (0.0, 0.07):
        before = health(workspace).documents
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                wait_until(lambda: before == len(posts) or health(workspace).documents > before)  # noqa: B023
                time.sleep(delay)
            finally:
                process.kill()
    catch_up(workspace)
    assert texts(workspace) == posts
    assert (len(workspace.assessments()), health(workspace).documents) == (50, len(posts))


def test_once_waits_for_a_silent_scan_and_moves_the_cursor(workspace, jetstream, monkeypatch):
    for name in ("SILENCE_ONCE", "SILENCE_WITHOUT_MARKER"):
        monkeypatch.setattr(f"citeworthy.connectors.bluesky.{name}", 0.01)

    def scan(connection):
        if "cursor" in connection.query:
            time.sleep(0.3)
        jetstream.replay(connection)
        hold(connection)

    workspace.sources.add(jetstream.url, options=SourceOptions(accounts=("did:plc:kim",)))
    jetstream.post(1, "One")
    catch_up(workspace)
    jetstream.post(2, "Two", after=3_600)
    jetstream.post(3, "Live", did="did:plc:lee", after=time.time() - START.timestamp() - 3_660)
    jetstream.scripts = [scan]
    for _ in range(2):
        catch_up(workspace)
        assert (texts(workspace), health(workspace).notice) == (["One", "Two"], "")
    assert int(jetstream.requests[-1].query["cursor"][0]) / 1e6 > time.time() - 600


def test_old_posts_that_a_resync_sends_again_are_not_new(workspace, jetstream):
    workspace.sources.add(jetstream.url)
    jetstream.add("sync", "did:plc:kim", rev="3l")
    catch_up(workspace)
    jetstream.post(1, "Years ago", after=60)
    jetstream.events[-1][3]["record"]["createdAt"] = "2023-05-01T00:00:00Z"
    jetstream.post(2, "Missed just now")
    catch_up(workspace)
    assert texts(workspace) == ["Missed just now"]
