import os
import re
import subprocess
import sys

import httpx
import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow

ADDRESS = re.compile(r"http://127\.0\.0\.1:\d+")


def test_the_wheel_runs_away_from_the_checkout(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    offline = ["--no-deps", "--no-index"]
    subprocess.run(
        [*pip, "wheel", *offline, "--no-build-isolation", "-w", tmp_path, ROOT], check=True
    )
    [wheel] = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", *offline, "--target", tmp_path / "site", wheel], check=True)

    away = {
        "cwd": tmp_path,
        "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        "text": True,
    }
    where = [sys.executable, "-c", "import citeworthy; print(citeworthy.__file__)"]
    assert subprocess.check_output(where, **away).startswith(str(tmp_path))
    demo = [tmp_path / "site/bin/citeworthy", "demo", "--no-open"]
    with subprocess.Popen(demo, stdout=subprocess.PIPE, **away) as server:
        try:
            address = next(filter(None, map(ADDRESS.search, server.stdout)))[0]
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                assert "named in the headline" in client.get("/").text
                assert client.get("/static/desk.js").is_success
        finally:
            server.terminate()
