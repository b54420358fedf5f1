"""Why a connection failed, in plain words."""

import shutil
import ssl
import subprocess

import pytest

from citeworthy.connectors.http.client import Client
from citeworthy.model.errors import NetworkError
from tests.support.servers import Server


def failure(url):
    with Client() as client, pytest.raises(NetworkError) as raised:
        client.get(url, trusted=url)
    return str(raised.value).removeprefix("cannot connect to 127.0.0.1: ")


def test_a_server_that_has_stopped():
    with Server() as server:
        pass
    assert failure(server.url) == "connection refused"


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs `openssl` on the PATH")
def test_a_self_signed_certificate(tmp_path):
    command = "openssl req -x509 -nodes -subj /CN=Test -newkey ed25519 -keyout key -out public"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    tls, server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Server()
    tls.load_cert_chain(tmp_path / "public", tmp_path / "key")
    server._http.socket = tls.wrap_socket(server._http.socket, server_side=True)
    with server:
        cause = failure(server.url.replace("http", "https"))
    assert cause == "its security certificate is not from a trusted authority"
