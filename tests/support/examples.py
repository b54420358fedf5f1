"""Runs the examples of a page of the manual in order, as a reader would type them."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.support.commands import run_command

BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")
# These make the environment in which the tests run, or take most of an hour.
_SET_UP = re.compile(r"(make|pip|source|micromamba) ")
_ADDRESS = re.compile(r"\b\w+(?:\+\w+)?://(?:\w+@)?([^/\s:'\"]+)")
_SERVING = re.compile(r"\bciteworthy (serve|demo(?! --copy-to))")


class Reader:
    """A shell in `folder`. Each key of `stand_ins` in an example is replaced by its value."""

    def __init__(self, folder, stand_ins, monkeypatch):
        self._folder, self._stand_ins, self._monkeypatch = Path(folder), stand_ins, monkeypatch
        self._printed = ""
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def follow(self, page):
        """Run each `sh` and `python` block. An `output` block quotes what the last one printed."""
        for language, block in BLOCK.findall(page):
            if language == "sh":
                self._printed = "".join(map(self._command, self._local(block).splitlines()))
            elif language == "python":
                self._printed = self._process([sys.executable, "-c", self._local(block)])
            elif language == "output":
                for line in block.splitlines():
                    assert " ".join(line.split()) in " ".join(self._printed.split())

    def _local(self, block):
        for outside, stand_in in self._stand_ins.items():
            block = block.replace(outside, stand_in)
        for host in _ADDRESS.findall(block):
            assert host == "127.0.0.1" or host.endswith(".example"), f"no stand-in for {host}"
        return block

    def _command(self, line):
        program, *arguments = shlex.split(line, comments=True)
        if _SET_UP.match(line):
            return ""
        if program == "cd":
            self._folder /= arguments[0]
        elif program == "export":
            self._monkeypatch.setenv(*arguments[0].split("=", 1))
        elif _SERVING.search(line):
            self._serve(line.partition("  #")[0])
        elif program == "citeworthy" and not {"|", "<", ">"} & {*arguments}:
            typed = "a long password\n" * (arguments[0] == "editor")
            result = run_command(list(map(os.path.expanduser, arguments)), self._folder, typed)
            assert result.returncode == 0, f"{line}\n{result.stderr}"
            return result.stdout
        else:
            return self._process(["bash", "-o", "pipefail", "-c", line])
        return ""

    def _process(self, command):
        result = subprocess.run(command, cwd=self._folder, capture_output=True, text=True)
        assert result.returncode == 0, f"{command[-1]}\n{result.stderr}"
        return result.stdout

    def _serve(self, line):
        command = ["bash", "-c", f"exec env {line} --port 0 --no-open".replace("=~", "=$HOME")]
        with subprocess.Popen(command, cwd=self._folder, stdout=subprocess.PIPE, text=True) as desk:
            try:
                assert any("The desk is at" in said for said in desk.stdout), line
            finally:
                desk.terminate()
