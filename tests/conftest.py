import os

import pytest
from hypothesis import settings

from citeworthy import Workspace
from tests.support import ROOT
from tests.support.commands import run_command

# The workers fill the cores, and the idle threads of a numeric library spin while they wait.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

# These need real servers, and run only when named: `make integration`.
collect_ignore = ["integration"]

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def _away_from_the_users_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("CITEWORTHY_DB", str(tmp_path / "default.db"))
    monkeypatch.delenv("CITEWORTHY_DEBUG", raising=False)


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        reason = "needs the labelled streams in ../shared"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    return folder


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "workspace.db") as opened:
        yield opened


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in a scratch folder, and checks its exit status."""

    def run(*arguments, status=0):
        result = run_command(list(map(str, arguments)), tmp_path)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        assert "unexpected" not in result.stderr
        return result

    return run
