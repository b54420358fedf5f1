from types import SimpleNamespace

import pytest

from citeworthy import Judgment
from tests.integration import mediawiki as wiki
from tests.integration.headlines import TITLES, url_of
from tests.integration.programs import program, run
from tests.support.streams import ADA, at, doc


@pytest.fixture(autouse=True)
def _without_a_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="session")
def mediawiki(tmp_path_factory):
    with wiki.running(tmp_path_factory.mktemp("mediawiki")) as running:
        yield running


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """The files of a self-signed certificate for 127.0.0.1."""
    folder = tmp_path_factory.mktemp("tls")
    files = SimpleNamespace(public=folder / "certificate.pem", key=folder / "key.pem")
    run(
        *(program("openssl"), "req", "-x509", "-nodes", "-days", "2", "-subj", "/CN=Test"),
        *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", files.key, "-out", files.public),
    )
    return files


@pytest.fixture
def cited(workspace):
    """A workspace in which each of `TITLES` is cited for Ada Quill."""
    documents = [
        doc(n, f"Ada Quill spoke on day {n}.", title=title, url=url_of(n), author="Kim Lee")
        for n, title in enumerate(TITLES)
    ]
    workspace.add([ADA, *documents, *(Judgment("ada", d.id, "vital", at(99)) for d in documents)])
    return workspace
