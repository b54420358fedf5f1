"""Finding and running the real programs. Servers listen on loopback, and end with the test."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest

# Generous, since it only matters on a machine that is very busy.
PATIENCE = 180
_TRIES_AT_A_PORT = 3


def missing(what, packages):
    reason = f"needs {what}; on Debian: apt-get install {packages}"
    pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


def program(name, packages=None):
    """The path of a program. Without it the test is skipped, or in CI fails."""
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    return path or missing(name, packages or name)


def run(*command, **options):
    """What a program prints. It must succeed."""
    done = subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", timeout=PATIENCE, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def server(command_for, log, ready, **options):
    """Runs `command_for(port)`, and yields the port once its log says `ready`.

    Another process may take a free port first, so a server that ends at once gets another.
    """
    for _ in range(_TRIES_AT_A_PORT):
        port = free_port()
        with log.open("w") as output:
            process = subprocess.Popen(
                list(map(str, command_for(port))),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **options,
            )
        try:
            deadline = time.monotonic() + PATIENCE
            while process.poll() is None and time.monotonic() < deadline:
                if ready in log.read_text(errors="replace"):
                    yield port
                    return
                time.sleep(0.05)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    pytest.fail(f"the server did not start:\n{log.read_text(errors='replace')}")
