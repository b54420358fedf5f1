"""A real scheduler and two worker processes on loopback."""

import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest
from distributed import Client, LocalCluster

from citeworthy import CiteworthyError, InputError
from citeworthy.pipeline.scan import scan as scanning
from citeworthy.pipeline.scan.scan import Scan
from tests.support.scans import TARGETS, make_folder, scanned

pytestmark = pytest.mark.slow

WORKER = [
    *(sys.executable, "-m", "distributed.cli.dask_worker", "--nthreads=1", "--no-nanny"),
    *("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"),
]


def start_scheduler():
    # Even with no dashboard, Dask serves its health page at this address.
    return LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        cluster = stack.enter_context(start_scheduler())
        cluster.processes_by_name = {}
        for name in ("first", "second"):
            command = [*WORKER, f"--name={name}", cluster.scheduler_address]
            process = subprocess.Popen(command, cwd=tmp_path_factory.mktemp(name))
            stack.callback(process.wait)
            stack.callback(process.kill)
            cluster.processes_by_name[name] = process
        with Client(cluster.scheduler_address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield cluster


def test_a_worker_is_killed_midway_and_the_result_is_that_of_one_process(cluster, tmp_path):
    folder = make_folder(tmp_path / "in", 24, count=300)
    (folder / "part3.jsonl").write_bytes((folder / "part3.jsonl").read_bytes()[:2_000])
    (folder / "part5.jsonl").write_bytes(b"PK\x03\x04" + bytes(range(256)))
    victim, read = cluster.processes_by_name["first"], []
    [state] = (each for each in cluster.scheduler.workers.values() if each.name == "first")

    def kill_with_work_in_hand():
        deadline = time.monotonic() + 10
        while not (held := bool(state.processing)) and time.monotonic() < deadline:
            time.sleep(0.01)
        had_work.append(held)
        victim.kill()

    killer, had_work = threading.Timer(0.05, kill_with_work_in_hand), []

    def kill_midway(documents):
        read.append(documents)
        if len(read) == 4:
            # Stopped first, so that it cannot finish what it is given.
            victim.send_signal(signal.SIGSTOP)
            killer.start()

    options = {"scheduler": cluster.scheduler_address, "progress": tmp_path / "progress"}
    expected = scanned(folder, workers=1)
    assert scanned(folder, on_progress=kill_midway, **options) == expected
    killer.join()
    assert (had_work, victim.wait()) == ([True], -signal.SIGKILL)
    cut_off, corrupt = map(str, expected[2])
    assert "part3.jsonl" in cut_off
    assert "part5.jsonl" in corrupt

    read.clear()
    assert scanned(folder, on_progress=read.append, **options) == expected
    assert sum(read) == 0


def test_workers_read_addresses_relative_paths_and_blocks(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = make_folder(tmp_path / "in", 2)
    for inputs in ([folder.as_uri(), "in"], ["in/part1.jsonl"]):
        assert scanned(*inputs, scheduler=cluster.scheduler_address) == scanned(*inputs, workers=1)


def test_a_worker_of_another_release_is_refused(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(scanning, "version", lambda _: "99")
    with pytest.raises(CiteworthyError, match="and this machine 99"):
        scanned(make_folder(tmp_path / "in", 2), scheduler=cluster.scheduler_address)


def test_a_lost_scheduler_ends_the_scan(tmp_path):
    with start_scheduler() as empty:
        options = {"scheduler": empty.scheduler_address, "on_note": lambda _: closing.start()}
        closing = threading.Timer(0.2, empty.close)
        with (
            Scan(TARGETS, [make_folder(tmp_path / "in", 2)], **options) as scan,
            pytest.raises(CiteworthyError, match="lost the scheduler"),
        ):
            list(scan.pairs())
        closing.join()


def test_a_bad_address_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot reach a Dask scheduler at nonsense://x"):
        scanned(make_folder(tmp_path / "in", 1), scheduler="nonsense://x")
