import json
import re

import pytest

from citeworthy import CiteworthyError, Judgment
from tests.support.servers import Answer, Server
from tests.support.streams import ADA, at, doc

DISCORD = "/api/webhooks/123/s3cret-t0ken"
GOOGLE = "/v1/spaces/AAA/messages?key=k&token=s3cret-t0ken%3D"
SLACK = "/services/T01/B02/s3cret-t0ken"
TEAMS = "/workflows/1a/triggers/manual/paths/invoke?sig=s3cret-t0ken"
TITLE = "Ada Quill <users/all> @everyone [x](y) " + "😀*" * 100


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("citeworthy.connectors.webhook.PAUSE", 0.0)
    with Server() as running:
        running["*"] = "ok"
        yield running


@pytest.fixture
def send(workspace, server):
    fields = {"title": TITLE, "author": "_" * 500}
    documents = [doc(n, f"Day {n}", url=f"https://a.example/{n}.html", **fields) for n in range(40)]
    judgments = [Judgment("ada", each.id, "vital", at(100)) for each in documents]
    workspace.add([ADA, *documents, *judgments])
    return lambda path: workspace.publishing.digests.send(server.url + path, which="cited")


def linked(requests):
    return sorted(int(n) for r in requests for n in re.findall(rb"example/(\d+)\.html", r.body))


@pytest.mark.parametrize(
    ("path", "fields", "longest"),
    [
        (DISCORD, ["content", "allowed_mentions"], 2_000),
        (GOOGLE, ["text"], 4_000),
        (SLACK, ["text", "unfurl_links", "unfurl_media"], 4_000),
        (TEAMS, ["type", "attachments"], 14_000),
    ],
)
def test_each_service_gets_its_own_fields_within_its_limit(server, send, path, fields, longest):
    assert send(path).count == 40
    assert linked(server.requests) == list(range(40)) and len(server.requests) > 1
    for body in (request.json() for request in server.requests):
        text = body.get("content") or body.get("text") or json.dumps(body, ensure_ascii=False)
        assert list(body) == fields and len(text.encode("utf-16-le")) <= 2 * longest
        assert path == TEAMS or "<users/all>" not in text


def test_discord_confirms_and_google_chat_can_tell_a_repeat(server, send):
    send(DISCORD)
    send(GOOGLE)
    first, last = server.requests[0], server.requests[-1]
    assert (first.query, first.json()["allowed_mentions"]) == ({"wait": "true"}, {"parse": []})
    key = last.headers["Idempotency-Key"]
    assert last.query == {"key": "k", "token": "s3cret-t0ken=", "requestId": key}


def test_a_failure_midway_repeats_no_delivered_message(server, send):
    busy = Answer(status=429, headers={"Retry-After": "0.01"})
    server["*"] = "ok", busy, "ok", Answer(status=403), "ok"
    with pytest.raises(CiteworthyError, match="403"):
        send(DISCORD)
    send(DISCORD)
    first, _, second, _, *rest = server.requests
    assert linked([first, second, *rest]) == list(range(40))


@pytest.mark.parametrize(
    ("path", "answer", "said"),
    [
        (DISCORD, Answer({"message": "Unknown Webhook", "code": 10015}, 404), "Unknown Webhook"),
        (GOOGLE, Answer({"error": {"message": "Bad s3cret-t0ken= given"}}, 400), "Bad … given"),
        (SLACK, Answer("channel_is_archived", 410), "channel_is_archived"),
        (TEAMS, Answer("Microsoft Teams endpoint returned HTTP error 413"), "error 413"),
    ],
)
def test_the_receivers_own_error_is_shown_without_the_secret(server, send, path, answer, said):
    server["*"] = answer
    with pytest.raises(CiteworthyError, match=f"{said}$"):
        send(path)
