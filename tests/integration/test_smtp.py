"""Digests through Exim, which demands STARTTLS and a login, and only queues what it takes."""

import os
import shutil
from email import message_from_string, policy
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest

from citeworthy import NetworkError
from tests.integration.headlines import TITLES, url_of
from tests.integration.programs import program, run, server

CONFIGURATION = """
primary_hostname = mail.test
exim_user = {user}
exim_group = {group}
keep_environment =
spool_directory = {folder}/spool
log_file_path = {folder}/%slog
local_interfaces = 127.0.0.1
queue_only = true
tls_certificate = {folder}/certificate.pem
tls_privatekey = {folder}/key.pem
auth_advertise_hosts = ${{if def:tls_in_cipher {{*}}}}
acl_smtp_rcpt = recipient

begin acl
recipient:
  accept encrypted = *
         authenticated = *
  deny message = log in first

begin authenticators
plain:
  driver = plaintext
  public_name = PLAIN
  server_prompts = :
  server_condition = ${{if and {{{{eq{{$auth2}}{{desk}}}}{{eq{{$auth3}}{{open sesame}}}}}}}}
"""
NOBODY = 65534


@pytest.fixture
def exim(certificate, monkeypatch):
    path = program("exim4", "exim4-daemon-light")
    # Exim does not work as root, and another user cannot enter pytest's folders.
    owner = {"user": NOBODY, "group": NOBODY} if os.getuid() == 0 else {}
    ids = owner or {"user": os.getuid(), "group": os.getgid()}
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "exim.conf").write_text(CONFIGURATION.format(folder=folder, **ids))
        (folder / "mainlog").touch()
        # The copy is not setuid.
        for file in (certificate.public, certificate.key, path):
            shutil.copyfile(file, folder / Path(file).name)
        for file in (folder, *folder.iterdir()):
            file.chmod(0o700)
            shutil.chown(file, **ids)
        exim, options = [folder / "exim4", "-C", folder / "exim.conf"], {"cwd": folder, **owner}

        def queued():
            ids = [header.name[:-2] for header in folder.glob("spool/input/*-H")]
            mails = (run(*exim, "-Mvc", id, **options) for id in ids)
            return [message_from_string(mail, policy=policy.default) for mail in mails]

        def command(port):
            return [*exim, "-bdf", "-oX", port]

        with server(command, folder / "mainlog", "listening for SMTP", **options) as port:
            # So that it is treated as a server on another machine, whose certificate is checked.
            monkeypatch.setattr("citeworthy.connectors.mail._THIS_MACHINE", ())
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate.public))
            monkeypatch.setenv("CITEWORTHY_SMTP_PASSWORD", "open sesame")
            yield SimpleNamespace(host=f"127.0.0.1:{port}", queued=queued)


def send(workspace, smtp):
    return workspace.publishing.digests.send("me@example.org", which="cited", smtp=smtp).count


def test_a_digest_is_sent_once_after_starttls_and_a_login(cited, exim):
    assert [send(cited, f"smtp://desk@{exim.host}") for _ in range(2)] == [len(TITLES), 0]
    [mail] = exim.queued()
    assert "with esmtpsa" in mail["Received"]
    assert mail["Subject"] == f"{len(TITLES)} newly cited: Ada Quill"
    text = mail.get_body(["plain"]).get_content()
    assert all(title in text and url_of(number) in text for number, title in enumerate(TITLES))


def test_each_refusal_names_its_cause_and_loses_nothing(cited, exim, monkeypatch):
    for smtp, changes, cause in [
        (f"smtp+plain://{exim.host}", {}, "550 log in first"),
        (f"smtp://{exim.host}", {}, "550 log in first"),
        (f"smtp://desk@{exim.host}", {"CITEWORTHY_SMTP_PASSWORD": "wrong"}, "535 Incorrect"),
        (f"smtp://desk@{exim.host}", {"SSL_CERT_FILE": os.devnull}, "not from a trusted authority"),
    ]:
        with monkeypatch.context() as patch, pytest.raises(NetworkError, match=cause):
            for name, value in changes.items():
                patch.setenv(name, value)
            send(cited, smtp)
    assert exim.queued() == []
    assert send(cited, f"smtp://desk@{exim.host}") == len(TITLES)
