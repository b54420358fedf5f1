"""The OpenSearch percolator, started on loopback and measured at its best batch size.

OpenSearch is found by the path given, $OPENSEARCH or PATH. One way to get it:
micromamba create -y -p DIR -c conda-forge opensearch, then OPENSEARCH=DIR/bin/opensearch.
"""

import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import msgspec
from long_stream import DOCUMENTS, TARGETS, long_stream
from once import once

from citeworthy import Document, Target, read_records

SKIPPED = "skipped: OpenSearch was not found; set OPENSEARCH to its program"
BATCH_SIZES = (8_000, 16_000, 32_000, 64_000)
SHARE = 128_000
CLIENTS = os.cpu_count() or 1

# No plugin and no other module is loaded, so nothing is there to call out.
_MODULES = ("percolator", "transport-netty4")
_SETTINGS = """
discovery.type: single-node
network.host: 127.0.0.1
http.port: 0
transport.port: 0
node.portsfile: true
cluster.routing.allocation.disk.threshold_enabled: false
"""
_LONGEST_START = 300


@dataclass
class Measured:
    """Documents a second by batch size, and the pairs of target and document that were found."""

    version: str
    rates: dict[int, float]
    pairs: set[tuple[str, str]]

    @property
    def batch_size(self) -> int:
        return max(self.rates, key=self.rates.__getitem__)

    @property
    def best(self) -> float:
        return self.rates[self.batch_size]


def installation(program: str | None = None) -> Path | None:
    """The folder that OpenSearch is installed in."""
    found = shutil.which(program or os.environ.get("OPENSEARCH") or "opensearch")
    return Path(found).resolve().parents[1] if found else None


def measure(data: Path, program: str | None = None) -> Measured | None:
    """The percolator's figures, measured once in a run. None without OpenSearch."""
    if (installed := installation(program)) is None:
        return None

    def write(path: Path) -> None:
        path.write_bytes(msgspec.json.encode(_measure(data, installed)))

    return msgspec.json.decode(once("percolator.json", write).read_bytes(), type=Measured)


def _measure(data: Path, installed: Path) -> Measured:
    """Try each batch size on the first `SHARE` documents, then the best on the whole stream."""
    documents = list(long_stream(data, DOCUMENTS))
    first = documents[:SHARE]
    with running(installed) as client:
        targets = read_records(data / TARGETS, Target)
        phrases = {target.id: {"match_phrase": {"text": target.name}} for target in targets}
        register(client, phrases, {"text": {"type": "text"}})
        # The first pass only warms the JVM up.
        _, pairs = percolate(client, first, 4_000)
        rates = {size: percolate(client, first, size)[0] for size in BATCH_SIZES}
        measured = Measured(client.get("/").json()["version"]["number"], rates, pairs)
        size = measured.batch_size
        rates[size] = max(rates[size], *(percolate(client, documents, size)[0] for _ in range(2)))
        return measured


@contextmanager
def running(installed: Path) -> Iterator[httpx.Client]:
    """A node of its own in a temporary folder. OpenSearch refuses to run as root."""
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        _furnish(home, installed, user)
        with (home / "output").open("wb") as output:
            server = subprocess.Popen(
                [home / "bin/opensearch"],
                env=_environment(home, installed),
                cwd=home,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **(_as_user(user) if user else {}),
            )
        try:
            address = f"http://{_await_address(server, home)}"
            json = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
            with httpx.Client(
                base_url=address, headers=json, timeout=600, trust_env=False
            ) as client:
                client.get("/_cluster/health?wait_for_status=yellow").raise_for_status()
                yield client
        finally:
            server.kill()
            server.wait()


def _furnish(home: Path, installed: Path, user: str | None) -> None:
    for part in ("agent", "bin", "config", "lib", *(f"modules/{name}" for name in _MODULES)):
        if (installed / part).exists():
            shutil.copytree(installed / part, home / part)
    for part in ("logs", "plugins", "tmp"):
        (home / part).mkdir()
    (home / "config/opensearch.yml").write_text(_SETTINGS)
    for path in (home, *home.rglob("*")) if user else ():
        shutil.chown(path, user)


def _as_user(name: str) -> dict[str, object]:
    import pwd

    return {"user": name, "group": pwd.getpwnam(name).pw_gid, "extra_groups": []}


def _environment(home: Path, installed: Path) -> dict[str, str]:
    # The makers' archive brings its own Java, and conda-forge puts one beside the package.
    javas = (installed / "jdk", installed.parent.parent / "lib/jvm")
    java = next((str(each) for each in javas if each.is_dir()), os.environ.get("JAVA_HOME", ""))
    return {
        "PATH": os.defpath,
        "OPENSEARCH_JAVA_HOME": java,
        "OPENSEARCH_JAVA_OPTS": "-Xms4g -Xmx4g",
        "OPENSEARCH_TMPDIR": str(home / "tmp"),
    }


def _await_address(server: subprocess.Popen[bytes], home: Path) -> str:
    ports = home / "logs/http.ports"
    deadline = time.monotonic() + _LONGEST_START
    while not ports.exists():
        if server.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"OpenSearch did not start:\n{(home / 'output').read_text()[-3_000:]}")
        time.sleep(0.5)
    return ports.read_text().split()[0]


def register(client: httpx.Client, queries: dict[str, dict], fields: dict[str, dict]) -> None:
    """Store queries by id on documents with these fields, in one shard and one segment."""
    index = {
        "settings": {"number_of_shards": 1, "number_of_replicas": 0},
        "mappings": {"properties": {"query": {"type": "percolator"}, **fields}},
    }
    client.put("/targets", json=index).raise_for_status()
    lines = [
        msgspec.json.encode(line) + b"\n"
        for id, query in queries.items()
        for line in ({"index": {"_id": id}}, {"query": query})
    ]
    answer = client.post("/targets/_bulk?refresh", content=b"".join(lines)).raise_for_status()
    if answer.json()["errors"]:
        sys.exit("OpenSearch refused some of the queries")
    client.post("/targets/_forcemerge?max_num_segments=1").raise_for_status()
    client.post("/targets/_refresh").raise_for_status()


def words_of(document: Document) -> dict[str, object]:
    """The title and text. One field with two values is less work than two fields."""
    return {"text": [document.title, document.text]}


def percolate(
    client: httpx.Client,
    documents: Sequence[Document],
    size: int,
    fields: Callable[[Document], dict[str, object]] = words_of,
) -> tuple[float, set[tuple[str, str]]]:
    """Documents a second, and the pairs. Encoding requests and decoding answers are not timed."""
    # Evened out, so that no client waits for another's last batch.
    size = math.ceil(len(documents) / (CLIENTS * math.ceil(len(documents) / size / CLIENTS)))
    batches = [documents[start : start + size] for start in range(0, len(documents), size)]
    requests = [_request(list(map(fields, batch))) for batch in batches]
    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        answers = list(
            clients.map(lambda body: client.post("/targets/_search", content=body), requests)
        )
    rate = len(documents) / (time.perf_counter() - started)
    return rate, {
        (hit["_id"], batch[slot].id)
        for batch, answer in zip(batches, answers, strict=True)
        for hit in answer.raise_for_status().json()["hits"]["hits"]
        for slot in hit["fields"]["_percolator_document_slot"]
    }


def _request(documents: list[dict[str, object]]) -> bytes:
    # A filter needs no scores.
    query = {
        "constant_score": {"filter": {"percolate": {"field": "query", "documents": documents}}}
    }
    return msgspec.json.encode({"query": query, "size": 10_000, "_source": False})
