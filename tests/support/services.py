"""Stand-ins on loopback that behave as the documentation of each live service says."""

import json
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from citeworthy import Workspace
from tests.support.servers import Answer

START = datetime(2025, 3, 1, tzinfo=UTC)
V1, V2 = "/subscribe", "/xrpc/network.bsky.jetstream.subscribeEvents"
POST = "app.bsky.feed.post"


def kept(workspace):
    """The documents in order of arrival."""
    return [document for _, _, document in workspace._store.documents.arrivals()]


def texts(workspace):
    return [document.text for document in kept(workspace)]


def health(workspace, place=0):
    return workspace.sources.list()[place]


@contextmanager
def following(workspace):
    """Follows in a thread, as `serve` does. Yields the list of its messages."""
    stop, messages = threading.Event(), []

    def follow():
        with Workspace(workspace.path) as own:
            own.sources.follow(stop, on_message=messages.append)

    thread = threading.Thread(target=follow)
    thread.start()
    try:
        yield messages
    finally:
        stop.set()
        thread.join()


def item(number, *, title=None, link="", guid=None, text=None, dated=True, whole=True):
    date = f"<pubDate>{format_datetime(START + timedelta(hours=number))}</pubDate>" * dated
    text = text or f"Text {number}"
    return (
        f"<item><title>{title or f'Title {number}'}</title><guid>{guid or number}</guid>{date}"
        f"<link>{link}</link><description>{text}</description>"
        f"{f'<content:encoded>&lt;p&gt;{text}&lt;/p&gt;</content:encoded>' * whole}</item>"
    )


def rss(*items, more=""):
    return (
        '<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>'
        f"<title>The Daily</title>{more}{''.join(reversed(items))}</channel></rss>"
    )


class Sockets:
    """A WebSocket server. Each connection takes the next of `scripts`; the last one stays."""

    def __init__(self, *scripts):
        self.scripts, self.requests = list(scripts), []
        self._server = serve(
            self._handle, "127.0.0.1", 0, process_request=self._admit, close_timeout=0.1
        )
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def refusal(self, connection):
        """A response in place of the upgrade, if any."""

    def _admit(self, connection, request):
        address = urlsplit(request.path)
        connection.path, connection.query = address.path, parse_qs(address.query)
        self.requests.append(connection)
        return self.refusal(connection)

    def _handle(self, connection):
        script = self.scripts.pop(0) if len(self.scripts) > 1 else self.scripts[0]
        with suppress(ConnectionClosed):
            script(connection)


def hold(connection):
    """Keeps a connection open and silent."""
    for _ in connection:
        pass


class Jetstream(Sockets):
    """Replays `events` from an inclusive cursor, in the dialect of the path, and hangs up."""

    def __init__(self):
        super().__init__(self.replay)
        self.events, self.first_seq, self.floor = [], 1, 0

    def add(self, kind, did, after=1.0, **details):
        last = self.events[-1][0] if self.events else START
        self.events.append((last + timedelta(seconds=after), kind, did, details))

    def post(self, key, text="", did="did:plc:kim", operation="create", after=1.0):
        commit = {"operation": operation, "collection": POST, "rkey": str(key)}
        self.add("commit", did, after, **commit)
        if operation != "delete":
            self.events[-1][3]["record"] = {
                "text": text,
                "createdAt": self.events[-1][0].isoformat(),
            }

    def refusal(self, connection):
        if connection.path == V2 and any(name.startswith("wanted") for name in connection.query):
            return connection.respond(400, '{"error": "InvalidRequest"}')
        if connection.path == V2 and 0 < self._cursor(connection) < self.first_seq + self.floor:
            return connection.respond(400, '{"error": "CursorTooOld"}')
        return None

    def frames(self, connection):
        cursor = self._cursor(connection)
        dids = connection.query.get("dids" if connection.path == V2 else "wantedDids")
        events = list(enumerate(self.events, self.first_seq))[self.floor :]
        if events[-1:] and events[-1][0] < cursor < 10**15:
            events, cursor = events[-1:], 0  # A cursor in the future starts live.
        for seq, (time, kind, did, details) in events:
            time_us = int(time.timestamp() * 1e6)
            if (time_us if cursor >= 10**15 else seq) < cursor or (dids and did not in dids):
                continue
            if connection.path == V1:
                yield json.dumps({"did": did, "time_us": time_us, "kind": kind, kind: details})
            else:
                payload = {"$type": f"{V2[6:]}#{kind}", "seq": seq, "did": did}
                payload |= {"time": time.isoformat()}
                payload |= details if kind == "commit" else {kind: details}
                yield json.dumps({"$type": "message", "payload": payload})

    def replay(self, connection):
        for frame in self.frames(connection):
            connection.send(frame)

    def _cursor(self, connection):
        return int(connection.query.get("cursor", [0])[0])


class Mastodon:
    """Timelines, and statuses by id, on a `servers.Server`."""

    def __init__(self, server):
        self.statuses = {}
        server["*"] = self.answer

    def post(self, number, text=None, **more):
        self.statuses[number] = {
            "id": str(number),
            "uri": f"https://social.example/statuses/{number}",
            "created_at": (START + timedelta(minutes=number)).isoformat(),
            "content": f"<p>{text or f'Toot {number}'}</p>",
            "account": {"id": "1", "username": "kim", "url": "https://social.example/@kim"},
            **more,
        }
        return self.statuses[number]

    def answer(self, request):
        if request.path.startswith("/api/v1/timelines/"):
            limit = min(40, int(request.query.get("limit", 20)))
            ids = [n for n in sorted(self.statuses) if n > int(request.query.get("min_id", -1))]
            ids = [n for n in ids if n < int(request.query.get("max_id", 10**9))]
            ids = ids[:limit] if "min_id" in request.query else ids[-limit:]
        elif request.path == "/api/v1/statuses":
            ids = [int(each) for each in request.queries["id[]"] if int(each) in self.statuses]
        else:
            key = request.path.rpartition("/")[2]
            found = key.isdigit() and self.statuses.get(int(key))
            return found or Answer({"error": "Record not found"}, 404)
        return [self.statuses[number] for number in reversed(ids)]


class X:
    """Recent search and lookup on a `servers.Server`, with a bill in thousandths of a dollar."""

    def __init__(self, server):
        self.posts, self.bill, self.oldest = {}, 0, 0
        server["/2/tweets/search/recent"], server["/2/tweets"] = self.search, self.look_up

    def post(self, *numbers):
        for number in numbers:
            time = (START + timedelta(seconds=number)).isoformat()
            post = {"id": str(number), "text": f"Post {number}", "created_at": time}
            self.posts[number] = post | {"author_id": f"u{number}"}

    def search(self, request):
        query = request.query
        size, since = int(query["max_results"]), int(query.get("since_id", 0))
        if not 10 <= size <= 100 or 0 < since < self.oldest:
            wrong = "since_id" if 10 <= size <= 100 else "max_results"
            return Answer({"errors": [{"parameters": {wrong: [query[wrong]]}}]}, 400)
        until = int(query.get("next_token", 10**9))
        ids = sorted((n for n in self.posts if since < n <= until), reverse=True)
        page = [self.posts[number] for number in ids[:size]]
        if not page:
            return {"meta": {"result_count": 0}}
        self.bill += 15 * len(page)
        meta = {"newest_id": page[0]["id"]} | ({"next_token": str(ids[size])} if ids[size:] else {})
        users = [{"id": post["author_id"], "username": post["author_id"]} for post in page]
        return {"data": page, "includes": {"users": users}, "meta": meta}

    def look_up(self, request):
        ids = [int(each) for each in request.query["ids"].split(",")]
        found = [self.posts[number] for number in ids if number in self.posts]
        self.bill += 5 * len(found)
        missing = {"type": "https://api.x.com/2/problems/resource-not-found"}
        errors = [missing | {"resource_id": str(n)} for n in ids if n not in self.posts]
        return {"data": found, "errors": errors}
