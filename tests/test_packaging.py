import os
import subprocess
import sys

from conftest import ROOT


def test_the_wheel_runs_away_from_the_checkout(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    offline = ["--no-deps", "--no-index"]
    subprocess.run(
        [*pip, "wheel", *offline, "--no-build-isolation", "-w", tmp_path, ROOT], check=True
    )
    [wheel] = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", *offline, "--target", tmp_path / "site", wheel], check=True)

    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, encoding="utf-8")

    where = run(sys.executable, "-c", "import citeworthy; print(citeworthy.__file__)")
    assert where.startswith(str(tmp_path))
    assert "named in the headline" in run(tmp_path / "site/bin/citeworthy", "demo")
