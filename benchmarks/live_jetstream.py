"""How fast `follow` reads a Jetstream: python benchmarks/live_jetstream.py DATA_FOLDER [POSTS]

A server on loopback replays the tweets of `congress` as Bluesky posts, dated 55 to the second, with
the replies and deletions of the real network. `follow --once` is a process of its own.
"""

import os
import random
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs, urlsplit

import goals
import msgspec
from costs import command
from long_stream import TARGETS
from tables import head, row
from websockets.sync.server import ServerConnection, serve

from citeworthy import Dataset, Document, Target, Workspace, read_records

NETWORK_RATE = 55
POSTS, WATCHED = 360_000, 1_000
REPLIES, DELETIONS, AUTHORS = 0.45, 0.05, 200_000
POST = "app.bsky.feed.post"


def frames(data: Path, count: int) -> Iterator[str]:
    """Events in the current dialect, up to the present."""
    chance, start, uris = random.Random(0), time.time() - count / NETWORK_RATE, []
    posts = islice(Dataset(data / "congress").records(Document), count)
    seq = 0
    for number, post in enumerate(posts):
        when = datetime.fromtimestamp(start + number / NETWORK_RATE, UTC).isoformat()
        record: dict[str, object] = {"text": post.text, "createdAt": when, "langs": ["en"]}
        record["facets"] = [{"features": [{"tag": tag}]} for tag in post.tags]
        if uris and chance.random() < REPLIES:
            parent = {"uri": chance.choice(uris[-5_000:])}
            record["reply"] = {"root": parent, "parent": parent}
        uris.append(f"at://did:plc:{chance.randrange(AUTHORS):024}/{POST}/{post.id}")
        changes = [(uris[-1], {"operation": "create", "record": record})]
        if chance.random() < DELETIONS:
            changes.append((chance.choice(uris), {"operation": "delete"}))
        for uri, change in changes:
            _, _, did, _, key = uri.split("/")
            kind, seq = "network.bsky.jetstream.subscribeEvents#commit", seq + 1
            payload = {"$type": kind, "seq": seq, "did": did, "time": when, "rkey": key}
            frame = {"$type": "message", "payload": {**payload, "collection": POST, **change}}
            yield msgspec.json.encode(frame).decode()


def megabytes(process: int) -> float:
    """The memory that a process holds now."""
    shown = subprocess.run(["ps", "-o", "rss=", "-p", str(process)], capture_output=True).stdout
    return int(shown or 0) * 1024 / 1e6


def main(data: Path, count: int = POSTS) -> None:
    os.environ.pop("CITEWORTHY_APPVIEW_URL", None)
    names = list(read_records(data / TARGETS, Target))
    events = list(frames(data, count))

    def replay(connection: ServerConnection) -> None:
        [cursor] = parse_qs(urlsplit(connection.request.path).query).get("cursor", ["1"])
        for frame in events[int(cursor) - 1 :]:
            connection.send(frame)

    with (
        TemporaryDirectory() as scratch,
        serve(replay, "127.0.0.1", 0, ping_interval=None, close_timeout=600) as server,
        Workspace(Path(scratch, "workspace.db")) as workspace,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        workspace.add(names[:: len(names) // WATCHED][:WATCHED])
        workspace.sources.add(f"ws://127.0.0.1:{server.socket.getsockname()[1]}")
        follow = command("follow", "--once", "--db", workspace.path)
        started, memory = time.monotonic(), {}
        process = subprocess.Popen(follow, stdout=subprocess.DEVNULL)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            read = workspace.sources.list(counts=False)[0].documents
            memory[read] = max(memory.get(read, 0.0), megabytes(process.pid))
            time.sleep(0.5)
        wall, cpu = time.monotonic() - started, ended[2].ru_utime + ended[2].ru_stime
        [status] = workspace.sources.list()
        size = workspace.path.stat().st_size
    quarters = [
        max(mb for read, mb in memory.items() if read <= count * n / 4) for n in (1, 2, 3, 4)
    ]
    head("Figure", "Measured")
    row(
        "Posts, and the share that became candidates", f"{count:,}, {status.candidates / count:.0%}"
    )
    row("Posts a second, by the clock and by CPU time", f"{count / wall:,.0f}, {count / cpu:,.0f}")
    row("Peak MB after each quarter", ", ".join(f"{each:.0f}" for each in quarters))
    row("KB on disk a post", f"{size / count / 1000:.1f}")
    goals.record("jetstream", count / wall)
    goals.record("jetstream memory", quarters[3] / quarters[1])
    assert (status.documents, status.state) == (count, "ok"), status


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
