import json
import socket
import time
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from typer.testing import CliRunner

from citeworthy import CiteworthyError, InputError, Judgment, Target, Workspace
from citeworthy.cli import app
from citeworthy.connectors import mail
from citeworthy.model.records import Account
from citeworthy.workspace.publishing.schedules import Period
from tests.support.servers import Answer, Server
from tests.support.streams import ADA, FILLER, at, doc

TOPICS = ["a prize", "the ferry contract", "an election", "her case in court", "a chess match"]


def news(number, **fields):
    topic = TOPICS[number % len(TOPICS)]
    text = f"Ada Quill won {topic}. Ada Quill spoke of {topic} on day {number}."
    fields = {"title": f"Ada Quill wins {topic}", "url": f"https://a.example/{number}"} | fields
    return doc(number, text, **fields)


@pytest.fixture
def digests(workspace, monkeypatch):
    for name in ("", "_FROM", "_PASSWORD"):
        monkeypatch.delenv(f"CITEWORTHY_SMTP{name}", raising=False)
    workspace.add([ADA, news(1), news(2), doc(3, "About nobody.")])
    return workspace.publishing.digests


@pytest.fixture
def hook(monkeypatch):
    monkeypatch.setattr("citeworthy.connectors.webhook.PAUSE", 0.0)
    with Server() as server:
        server["/secret"] = "ok"
        server.address = f"{server.url}/secret"
        yield server


class PostOffice:
    def __init__(self):
        self.mails, self.logins, self.refusal = [], [], None

    async def handle_DATA(self, server, session, envelope):
        if not self.refusal:
            message = message_from_bytes(envelope.content, policy=policy.default)
            self.mails.append((envelope.rcpt_tos, message))
        return self.refusal or "250 OK"

    def log_in(self, server, session, envelope, mechanism, given):
        self.logins.append(given.login)
        return AuthResult(success=given.password == b"open sesame", handled=False)


@pytest.fixture
def office():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    handler = PostOffice()
    handler.host = f"127.0.0.1:{port}"
    server = Controller(
        handler,
        "127.0.0.1",
        port,
        server_hostname="test",
        authenticator=handler.log_in,
        auth_require_tls=False,
    )
    server.start()
    yield handler
    server.stop()


def take(digests, **choice):
    out = []
    digests.write(out.append, format="jsonl", **choice)
    return sorted(json.loads(line)["document"] for line in b"".join(out).splitlines())


def test_nothing_is_repeated_and_a_late_document_is_new(digests, workspace):
    assert digests.preview().count == 2
    assert take(digests) == ["1", "2"]
    assert take(digests) == take(digests, target="ada") == []
    workspace.add([news(4, time=at(-2000))])
    assert take(digests) == ["4"]


def test_a_copy_of_what_was_sent_is_not_new(digests, workspace):
    text = "Ada Quill won. " + " ".join(f"{a} {b}" for a in FILLER[:8] for b in FILLER[8:])
    workspace.add([doc(6, text, title="Ada Quill wins", source="wire")])
    assert take(digests) == ["1", "2", "6"]
    workspace.add([doc(7, text, title="Ada Quill wins")])
    assert take(digests) == []


def test_what_does_not_fit_comes_next(digests):
    assert digests.preview(limit=1).more == 1
    assert sorted(take(digests, limit=1) + take(digests, limit=1)) == ["1", "2"]


def test_a_digest_of_what_was_cited(digests, workspace):
    assert take(digests) == ["1", "2"]
    workspace.judge("ada", "2", "vital")
    assert [take(digests, which="cited") for _ in range(2)] == [["2"], []]


def test_old_citations_wait_however_long(digests, workspace):
    workspace.add([Judgment("ada", number, "vital", at(10 + int(number))) for number in "12"])
    assert [take(digests, which="cited", limit=1) for _ in range(3)] == [["2"], ["1"], []]
    workspace.add([Judgment("ada", "3", "vital", at(10))])
    assert take(digests, which="cited") == ["3"]


def test_old_suggestions_that_did_not_fit_come_too(digests, workspace):
    workspace.add([doc(number, "About nobody.", time=at(50_000 + number)) for number in (8, 9)])
    assert sorted(take(digests, limit=1) + take(digests, limit=1)) == ["1", "2"]


@pytest.mark.parametrize("lost", [Answer("o", drop=True), Answer(status=504)])
def test_a_message_whose_answer_was_lost_comes_again_as_it_was(digests, workspace, hook, lost):
    hook["/secret"] = lost, Answer(status=429), "ok"
    workspace.judge("ada", "1", "vital")
    for _ in range(2):
        with pytest.raises(CiteworthyError):
            digests.send(hook.address, which="cited")
        workspace.judge("ada", "2", "vital")
    assert [digests.send(hook.address, which="cited").count for _ in range(2)] == [2, 0]
    *tries, new = [(each.headers["Idempotency-Key"], each.json()) for each in hook.requests]
    assert tries == [tries[0]] * 3 and new[0] != tries[0][0]
    assert [[d["document"] for d in body["documents"]] for _, body in (tries[0], new)] == [
        ["1"],
        ["2"],
    ]


def test_a_failed_write_loses_nothing(digests):
    def full(_):
        raise OSError("no space")

    with pytest.raises(OSError, match="no space"):
        digests.write(full)
    assert take(digests) == ["1", "2"]


def test_two_senders_at_once_do_not_both_send(digests, workspace):
    def meanwhile(_):
        with Workspace(workspace.path) as other, pytest.raises(CiteworthyError, match="being sent"):
            take(other.publishing.digests)

    assert digests.write(meanwhile).count == 2


def test_mail_is_sent_again_after_a_refusal_and_then_never(digests, office):
    office.refusal = "451 try later"
    with pytest.raises(CiteworthyError, match="451 try later"):
        digests.send("me@example.org", smtp=office.host)
    office.refusal = None
    counts = [digests.send("me@example.org", smtp=office.host).count for _ in range(2)]
    [(recipients, message)] = office.mails
    assert (counts, recipients) == ([2, 0], ["me@example.org"])
    assert message["Subject"] == "2 new to cite: Ada Quill"
    for kind in ("plain", "html"):
        assert "https://a.example/2" in message.get_body([kind]).get_content()
    assert take(digests) == ["1", "2"], "each destination has its own record"


def test_a_name_stays_text_in_the_subject(digests, workspace, office):
    name = "Zoë\r\nBcc: x@example.org =?utf-8?q?=0A?="
    workspace.add([Target("ada", "entity", name, aliases=("Ada Quill",))])
    digests.send("me@example.org", smtp=office.host)
    [(recipients, message)] = office.mails
    assert recipients == ["me@example.org"] and "Bcc" not in message
    assert message["Subject"] == "2 new to cite: Zoë Bcc: x@example.org = ?utf-8?q?=0A?="


def test_logging_in(digests, office, monkeypatch):
    monkeypatch.setenv("CITEWORTHY_SMTP", f"smtp://desk%40example.org@{office.host}")
    monkeypatch.setenv("CITEWORTHY_SMTP_PASSWORD", "wrong")
    with pytest.raises(CiteworthyError, match="535"):
        digests.send("me@example.org")
    monkeypatch.setenv("CITEWORTHY_SMTP_PASSWORD", "open sesame")
    assert digests.send("me@example.org").count == 2
    assert office.mails[0][1]["From"] == "Citeworthy <desk@example.org>"


def test_another_machine_gets_nothing_without_encryption(digests, office, monkeypatch):
    monkeypatch.setattr(mail, "_THIS_MACHINE", ())
    monkeypatch.setenv("CITEWORTHY_SMTP_PASSWORD", "open sesame")
    with pytest.raises(CiteworthyError, match="STARTTLS"):
        digests.send("me@example.org", smtp=f"smtp://me@{office.host}")
    assert office.logins == office.mails == []


@pytest.mark.parametrize(
    ("to", "options", "cause"),
    [
        ("me@example.org\nBcc: x@example.org", {"smtp": "mail.example"}, "not one mail address"),
        ("me@example.org", {}, "no mail server"),
        ("me@example.org", {"smtp": "smtp://me:secret@mail.example"}, "SMTP_PASSWORD"),
        ("me@example.org", {"smtp": "imap://mail.example"}, "write the mail server"),
        ("file:///hook", {}, "http or https"),
        ("https://hook.example/x", {"every": "sometimes"}, "say hourly"),
        ("https://hook.example/x", {"every": "6h", "at": "7:00"}, "whole days"),
        ("https://hook.example/x", {"at": "25:00"}, "time of day"),
    ],
)
def test_a_bad_schedule_is_refused(workspace, monkeypatch, to, options, cause):
    monkeypatch.delenv("CITEWORTHY_SMTP", raising=False)
    with pytest.raises(InputError, match=cause):
        workspace.publishing.digests.add(to, **options)
    assert workspace.publishing.digests.schedules() == []


def test_a_webhook_gets_text_that_calls_nobody(digests, workspace, hook):
    private = Account(members_only=True)
    workspace.add([news(4, title="Ada Quill <!channel> @here"), news(5, account=private)])
    digests.send(hook.address, at_least="garbage")
    body = hook.requests[0].json()
    assert sorted(each["document"] for each in body["documents"]) == ["1", "2", "4"]
    assert "<https://a.example/4|Ada Quill &lt;!channel&gt; @\u200bhere>" in body["text"]


def test_a_schedule_tries_again_until_it_is_delivered(digests, workspace, hook):
    hook["/secret"] = Answer(status=500), "ok"
    added = digests.add(hook.address, every="6h")
    assert digests.add(hook.address, every="6h") == added
    now = datetime.now(UTC)
    [(failed, digest)] = digests.send_due(now)
    assert digest is None and "500" in failed.error and "secret" not in repr(failed)
    assert digests.send_due(now + timedelta(seconds=30)) == []
    [(sent, digest)] = digests.send_due(now + timedelta(minutes=2))
    assert (digest.count, sent.error, sent.due) == (2, "", failed.due + timedelta(hours=6))
    first, second = hook.requests
    assert first.headers["Idempotency-Key"] == second.headers["Idempotency-Key"]
    assert digests.send_due(sent.due + timedelta(seconds=1))[0][1].count == 0
    assert len(hook.requests) == 2
    digests.remove(added.number)
    assert digests.schedules() == []


def test_a_digest_scheduled_by_the_command_is_sent_once(digests, workspace, hook):
    assert digests.send_due() == []
    command = ["--db", str(workspace.path), "digest", "--to", hook.address, "--every", "daily"]
    result = CliRunner().invoke(app, command)
    assert result.exit_code == 0 and "secret" not in result.output
    assert [len(digests.send_due()) for _ in range(2)] == [1, 0]
    assert digests.schedules()[0].last_sent
    assert len(hook.requests) == 1


@pytest.fixture
def berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("every", "time_of_day", "following"),
    [
        ("daily", "07:30", "03-31 05:30"),
        ("2 days", "7.30", "04-01 05:30"),
        ("Weekly", "7:30am", "04-06 05:30"),
        ("monday", "6pm", "04-01 16:00"),
        ("hourly", "", "03-30 07:30"),
    ],
)
def test_a_time_of_day_holds_across_summer_time(berlin, every, time_of_day, following):
    saturday = datetime(2024, 3, 30, 6, 30, 5, tzinfo=UTC).timestamp()
    due = datetime.fromtimestamp(Period(every, time_of_day).after(saturday - 5, saturday), UTC)
    assert f"{due:%m-%d %H:%M}" == following
