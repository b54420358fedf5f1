"""How soon the desk answers while it reads sources and retrains, in wall time.

Usage: python benchmarks/desk_busy.py DATA_FOLDER

A real `serve` starts on the first part of `reuters`. An editor judges the top entry and reloads
the inbox, first with nothing else going on, then while the next stories come in as local feeds.
"""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from threading import Thread

import goals
import httpx
from costs import command
from tables import head, row

from citeworthy import Dataset, Document, Judgment, Target, Workspace
from citeworthy.model.sources import SourceOptions

BEFORE, FEEDS, FEED_LENGTH = 1_500, 60, 50
IDLE_ROUNDS = 20


class _Feeds(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def write_feeds(documents: list[Document], folder: Path) -> None:
    """The documents as JSON Feeds."""
    for number in range(FEEDS):
        items = [
            {"id": d.id, "title": d.title, "content_text": d.text, "date_published": f"{d.time}"}
            for d in documents[number * FEED_LENGTH :][:FEED_LENGTH]
        ]
        feed = {"version": "https://jsonfeed.org/version/1.1", "title": "Wire", "items": items}
        (folder / f"{number}.json").write_text(json.dumps(feed))


def edit(desk: httpx.Client, goes_on: Callable[[int], bool]) -> dict[str, list[float]]:
    """The milliseconds that each inbox page and each judgment took."""
    times: dict[str, list[float]] = {"Inbox page": [], "A judgment": []}
    while goes_on(len(times["Inbox page"])):
        page = desk.get("").raise_for_status()
        top = re.search(r'data-target="(.*?)" data-document="(.*?)"', page.text)
        values = {"target": top[1], "document": top[2], "grade": "vital"}
        judgment = desk.post("api/judgments", json=values).raise_for_status()
        for name, reply in zip(times, (page, judgment), strict=True):
            times[name].append(1000 * reply.elapsed.total_seconds())
        time.sleep(0.2)
    return times


def main(data: Path) -> None:
    dataset = Dataset(data / "reuters")
    documents = list(islice(dataset.records(Document), BEFORE + FEEDS * FEED_LENGTH))
    known = {document.id for document in documents[:BEFORE]}
    judgments = [each for each in dataset.records(Judgment) if each.document in known]
    with TemporaryDirectory() as scratch, Workspace(Path(scratch, "w.db")) as workspace:
        workspace.configure(unjudged="negative", settle_days=1)
        workspace.add([*dataset.records(Target), *judgments, *documents[:BEFORE]])
        write_feeds(documents[BEFORE:], Path(scratch))
        site = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Feeds, directory=scratch))
        Thread(target=site.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{site.server_port}"
        outlines = "".join(f'<outline xmlUrl="{address}/{n}.json"/>' for n in range(FEEDS))
        serve = command("serve", "--port", 0, "--no-open", "--db", workspace.path)
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as process:
            try:
                url = re.search(r"http\S+", process.stdout.readline())[0]
                desk = httpx.Client(base_url=url, trust_env=False, timeout=120)
                desk.get("")
                idle = edit(desk, lambda rounds: rounds < IDLE_ROUNDS)
                learned, start = workspace.status().outcomes_learned, time.monotonic()
                opml = f"<opml><body>{outlines}</body></opml>".encode()
                workspace.sources.add_opml(opml, options=SourceOptions(full_text=False))
                listed = partial(workspace.sources.list, counts=False)
                busy = edit(desk, lambda _: any(each.state == "new" for each in listed()))
            finally:
                process.terminate()
        status = workspace.status()
    print(
        f"{status.documents - BEFORE:,} stories were read in {time.monotonic() - start:.0f} s, and "
        f"the outcomes grew from {learned:,} to {status.outcomes_learned:,}."
    )
    head("Wall time", "Idle, median", "Busy, median", "Nine in ten", "Slowest", "Rounds")
    for name, times in busy.items():
        most = quantiles(times, n=10, method="inclusive")[-1]
        figures = (median(idle[name]), median(times), most, max(times))
        row(name, *(f"{each:,.0f} ms" for each in figures), len(times))
        goals.record("busy", most)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
