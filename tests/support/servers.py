"""A real HTTP server on loopback that answers as a test tells it to.

    with Server() as server:
        server["/feed"] = Answer(status=429, headers={"Retry-After": "1"}), "<rss/>"
        server["/api"] = lambda request: {"echo": request.query["q"]}

A route is an answer, a function of the request, or a tuple of those that is used up in order; the
last one stays. Text, bytes, a dict or a list is a 200 with that body. "*" takes other paths.
"""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass
class Request:
    method: str
    path: str
    queries: dict[str, list[str]]
    headers: Message
    body: bytes
    time: float

    @property
    def query(self):
        return {name: values[-1] for name, values in self.queries.items()}

    def json(self):
        return json.loads(self.body)


@dataclass
class Answer:
    """A body that is an iterator is sent piece by piece. `drop` hangs up before it is whole."""

    body: object = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    stall: float = 0.0
    drop: bool = False


def redirect(to, status=302):
    return Answer(status=status, headers={"Location": to})


def wait_until(condition, seconds=30):
    """Wait for something that another thread or process does."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Server:
    def __init__(self):
        self.requests = []
        self.closing = threading.Event()
        self._routes = {}
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def __setitem__(self, path, route):
        self._routes[path] = list(route) if isinstance(route, tuple) else [route]

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            script = self._routes.get(request.path) or self._routes.get("*") or [Answer(status=404)]
            route = script.pop(0) if len(script) > 1 else script[0]
        answer = route(request) if callable(route) else route
        return answer if isinstance(answer, Answer) else Answer(answer)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, owner = urlsplit(self.path), self.server.owner
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        queries = parse_qs(address.query, keep_blank_values=True)
        answer = owner.answer(
            Request(self.command, address.path, queries, self.headers, sent, time.time())
        )
        owner.closing.wait(answer.stall)
        body, headers = answer.body, {}
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json"}
        if not isinstance(body, Iterator):
            headers["Content-Length"] = len(_bytes(body)) + answer.drop
            body = [body]
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in (headers | answer.headers).items():
                self.send_header(name, value)
            self.end_headers()
            for piece in body:
                self.wfile.write(_bytes(piece))

    do_POST = do_GET

    def log_message(self, *_):
        pass


def _bytes(piece):
    return piece.encode() if isinstance(piece, str) else piece
