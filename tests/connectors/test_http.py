import gzip
import time
import tracemalloc
from datetime import UTC, datetime
from email.utils import formatdate

import pytest

from citeworthy import InputError
from citeworthy.connectors.http.client import Client
from citeworthy.connectors.http.guard import is_public
from citeworthy.connectors.http.rate_limits import retry_time
from citeworthy.connectors.http.tokens import load_token
from citeworthy.model.backoff import backoff
from citeworthy.model.errors import NetworkError, PrivateAddressError, StatusError
from tests.support.servers import Answer, Server, redirect


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def get(server):
    with Client(contact="zoë@example.org") as client:
        yield lambda path, *query, **options: client.get(
            server.url + path, *query, **{"trusted": server.url, **options}
        )


def test_a_request_is_named_and_its_answer_unpacked(server, get):
    body = b'{"a": 1}' + b" " * 300_000
    server["/"] = Answer(gzip.compress(body), headers={"Content-Encoding": "gzip"})
    reply = get("/?x=1", {"id": ["1", "2"]})
    assert (reply.content, reply.json(dict)) == (body, {"a": 1})
    assert server.requests[0].headers["User-Agent"].startswith("Citeworthy/")
    assert server.requests[0].queries == {"x": ["1"], "id": ["1", "2"]}
    with pytest.raises(NetworkError, match="JSON expected"):
        reply.json(list)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_an_address_that_the_user_did_not_give_cannot_be_local(server, host):
    with Client() as client, pytest.raises(PrivateAddressError):
        client.get(server.url.replace("127.0.0.1", host))
    assert not server.requests


def test_nor_can_a_redirect_or_a_proxy_lead_there(server, get, monkeypatch):
    with Server() as other:
        server["/"] = redirect(other.url)
        with pytest.raises(PrivateAddressError):
            get("/")
        monkeypatch.setenv("http_proxy", server.url)
        monkeypatch.setenv("no_proxy", "")
        with Client() as client, pytest.raises(PrivateAddressError):
            client.get(other.url)
    assert (len(server.requests), other.requests) == (1, [])


def test_which_addresses_are_public():
    private = "10.0.0.1 100.64.0.1 169.254.1.1 0.0.0.0 224.0.0.1 ::1 fe80::1 fd00::1 fec0::1"
    wrapped = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::a00:1"
    assert not any(map(is_public, f"{private} {wrapped}".split()))
    assert all(map(is_public, ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822"]))


def test_a_token_stays_with_its_origin(server, get, monkeypatch):
    monkeypatch.setattr("citeworthy.connectors.http.guard.is_public", lambda _: True)
    with Server() as other:
        server["/a"], server["/b"], other["/"] = redirect("/b"), redirect(other.url), "there"
        assert get("/a", token="secret").content == b"there"
    sent = [request.headers["Authorization"] for request in server.requests + other.requests]
    assert sent == ["Bearer secret", "Bearer secret", None]
    with pytest.raises(InputError) as refused:
        get("/a", token="sec\nret")
    assert "ret" not in str(refused.value)


def test_only_permanent_redirects_move_an_address(server, get):
    server["/a"], server["/b"], server["/c"] = redirect("/b"), redirect("/c", 301), "here"
    assert [get(path).moved for path in ("/a", "/b", "/c")] == [False, True, False]
    server["/loop"], server["/file"] = redirect("/loop"), redirect("file:///nothing")
    with pytest.raises(NetworkError, match="redirects more than"):
        get("/loop")
    with pytest.raises(NetworkError, match="only whole http"):
        get("/file")


def test_a_body_past_the_limit_is_refused_before_it_is_unpacked(server, get):
    server["/"] = Answer(gzip.compress(bytes(20_000_000), 1), headers={"Content-Encoding": "gzip"})
    tracemalloc.start()
    with pytest.raises(NetworkError, match="limit of 100,000"):
        get("/", most=100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000


def test_a_stalled_or_dropped_answer_is_an_error(server):
    server["/stall"], server["/drop"] = Answer(stall=30), Answer("half", drop=True)
    with Client(timeout=0.1) as client, pytest.raises(NetworkError, match="in time"):
        client.get(server.url + "/stall", trusted=server.url)
    with Client() as client, pytest.raises(NetworkError, match="broke off"):
        client.get(server.url + "/drop", trusted=server.url)


def test_retry_after_holds_for_the_whole_host(server, get):
    server["/a"] = Answer("slow down", 429, {"Retry-After": "120"})
    with pytest.raises(StatusError) as first:
        get("/a")
    with pytest.raises(NetworkError, match="asked for no requests") as second:
        get("/b")
    assert first.value.retry_at == second.value.retry_at == pytest.approx(time.time() + 120, abs=30)
    assert (first.value.body, len(server.requests)) == (b"slow down", 1)


def test_each_way_to_say_when_to_come_back():
    now, then = 1_700_000_000, 1_700_000_090
    for headers in (
        {"retry-after": "90"},
        {"retry-after": formatdate(then, usegmt=True)},
        {"x-rate-limit-reset": str(then)},
        {"x-ratelimit-reset": "89"},
        {"x-ratelimit-reset": datetime.fromtimestamp(then, UTC).isoformat()},
    ):
        assert retry_time(headers, now) == then
    assert retry_time({"retry-after": "soon"}, now) is retry_time({}, now) is None


def test_a_token_file_must_be_private(tmp_path, monkeypatch):
    (file := tmp_path / "token").write_text("secret\n")
    file.chmod(0o644)
    with pytest.raises(InputError, match="chmod 600"):
        load_token(file=file)
    file.chmod(0o600)
    assert load_token("SOME_TOKEN") == ""
    monkeypatch.setenv("SOME_TOKEN_FILE", str(file))
    assert load_token("SOME_TOKEN") == "secret"
    monkeypatch.setenv("SOME_TOKEN", "other")
    assert load_token("SOME_TOKEN") == "other"


def test_the_guarded_transport_reads_and_fails_like_the_other(server, monkeypatch):
    monkeypatch.setattr("citeworthy.connectors.http.guard.is_public", lambda _: True)
    server["/"], server["/drop"] = "whole", Answer("half", drop=True)
    server["/stall"] = Answer(stall=30)
    with Client() as client:
        assert client.post(server.url, b"[1]").content == client.get(server.url).content == b"whole"
        assert server.requests[0].json() == [1]
        with pytest.raises(NetworkError, match="broke off"):
            client.get(server.url + "/drop")
    with Client(timeout=0.1) as client, pytest.raises(NetworkError, match="in time"):
        client.get(server.url + "/stall")


def test_backoff_doubles_up_to_a_ceiling():
    assert [backoff(failures, 5, 30) for failures in (1, 2, 3, 4, 10**6)] == [5, 10, 20, 30, 30]


def test_a_log_shows_only_the_host(server, get, caplog):
    server["*"] = "ok"
    with caplog.at_level("DEBUG"):
        get("/s3cret?key=s3cret")
    assert f"{server.url}/…" in caplog.text and "s3cret" not in caplog.text
