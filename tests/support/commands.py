"""The real command in a real process, forked from one that has the libraries loaded already."""

import io
import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["citeworthy.cli", "citeworthy.pipeline.engine"])


def run_command(arguments, folder, typed=""):
    with TemporaryDirectory() as scratch:
        outputs = [Path(scratch, name) for name in ("stdout", "stderr")]
        process = _PROCESSES.Process(
            target=_main, args=(arguments, folder, dict(os.environ), outputs, typed)
        )
        process.start()
        process.join()
        return CompletedProcess(
            arguments, process.exitcode, *(o.read_text("utf-8") for o in outputs)
        )


def _main(arguments, folder, environment, outputs, typed):
    from citeworthy.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    if typed:
        sys.stdin = io.TextIOWrapper(io.BytesIO(typed.encode()))
    sys.argv = ["citeworthy", *arguments]
    main()
