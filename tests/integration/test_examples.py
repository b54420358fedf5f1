"""Every example in the manual runs: on the demo's workspace, with stand-ins for the services."""

import gzip
import json
import shutil
import zipfile
from contextlib import ExitStack

import pytest
from distributed import LocalCluster

from citeworthy import Workspace
from citeworthy.sample.demo import copy_sample, load_demo
from tests.experiments import test_kba as kba
from tests.support import ROOT
from tests.support.desks import serving
from tests.support.examples import BLOCK, Reader
from tests.support.servers import Server
from tests.support.services import Jetstream, Mastodon, X, item, rss
from tests.support.wiki import PAGES as ARTICLES
from tests.support.wiki import serve_wiki

PAGES = [
    page
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
    if {"sh", "python"} & {language for language, _ in BLOCK.findall(page.read_text("utf-8"))}
]
WIKI = ARTICLES | {"Far Sound": "'''Far Sound''' is a harbour. [[Category:Harbours]]"}
TWEET = {"id_str": "1", "full_text": "Fog", "created_at": "Wed Mar 12 07:45:00 +0000 2025"}
ARTICLE = "---\ntitle: {0}\n---\n{0} is on the coast, and has a page of its own.\n"
FILES = {
    "targets.csv": "name\nTom Pellew\n",
    "titles.txt": "London\n",
    "feeds/daily.xml": rss(item(1)),
    "content/topics/mole.md": ARTICLE.format("Mole End"),
    "export.csv": "Link,Posted,Message\nhttps://a.example/1,13/03/2025,Fog on the quay\n",
    "export.jsonl": json.dumps(
        {"id": "1", "time": "2025-03-12", "post": {"body": "Fog"}, "user": {"name": "Kim"}}
    ),
    "topics.json": json.dumps(kba.TOPICS),
    "before-cutoff.tsv": kba.line(0, 2),
    "after-cutoff.tsv": "".join(kba.line(hour, 2) for hour in range(5, 10)),
    ".x-token": "a token",
    ".desk-password": "open sesame",
}
ARCHIVES = {
    "site.zip": {"topics/sound.md": ARTICLE.format("Far Sound")},
    "twitter-archive.zip": {
        "data/tweets.js": f"window.YTD.tweets.part0 = {json.dumps([{'tweet': TWEET}])}",
        "data/following.js": 'window.YTD.following.part0 = [{"following": {"accountId": "2"}}]',
    },
}


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory):
    """The sample's files, the demo's workspace, and a small file for each that an example names."""
    folder = tmp_path_factory.mktemp("manual") / "home"
    copy_sample(folder)
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o600)
    for name, members in ARCHIVES.items():
        with zipfile.ZipFile(folder / name, "w") as archive:
            for member, text in members.items():
                archive.writestr(member, text)
    documents = (folder / "documents.jsonl").read_bytes()
    (folder / "capture.jsonl.gz").write_bytes(gzip.compress(documents))
    chunk = b"".join(kba.item(hour, "Ada Lovelace spoke.") for hour in range(10))
    for name, content in {"crawl/a.jsonl": documents, "corpus/a.sc": chunk}.items():
        (folder / name).parent.mkdir()
        (folder / name).write_bytes(content)
    with Workspace(folder / "demo.db") as workspace:
        load_demo(workspace)
    return folder


def serve_site(server):
    server["/"] = '<html><head><link rel="alternate" type="application/rss+xml" href="/feed">'
    server["/feed"], server["/T0KEN"] = rss(item(1)), "ok"
    server["/sitemap.xml"] = f"<urlset><url><loc>{server.url}/mole</loc></url></urlset>"
    server["/mole"] = "<html><body><h1>Mole End</h1><p>Mole End is on the coast.</p></body></html>"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_run(page, readers_files, tmp_path, monkeypatch):
    text, home = page.read_text("utf-8"), shutil.copytree(readers_files, tmp_path / "home")
    with ExitStack() as stack:
        site, wiki, social = (stack.enter_context(Server()) for _ in range(3))
        serve_site(site)
        Mastodon(social).post(1)
        X(social).post(1)
        with Workspace(home / "demo.db") as workspace:
            wiki["/w/api.php"] = serve_wiki(wiki, workspace, WIKI).answer
        wiki["/wiki/Category:Harbours"] = '<html><link rel="EditURI" href="/w/api.php"></html>'
        outline = f'<outline xmlUrl="{site.url}/feed"/>'
        (home / "subscriptions.opml").write_text(f"<opml><body>{outline}</body></opml>")
        environment = {"HOME": home, "XDG_DATA_HOME": home, "CITEWORTHY_DB": home / "demo.db"}
        environment["CITEWORTHY_X_URL"] = social.url
        environment["CITEWORTHY_JETSTREAM_URL"] = stack.enter_context(Jetstream()).url
        for name, value in environment.items():
            monkeypatch.setenv(name, str(value))
        (home / "citeworthy").mkdir()
        shutil.copy(home / "demo.db", home / "citeworthy/workspace.db")
        stand_ins = {
            "https://example.org/desk": "https://desk.example/desk",
            "https://example.org": site.url,
            "https://hooks.example.org": site.url,
            "https://wiki.example.org": wiki.url,
            "mail.example.org": "127.0.0.1",
            "mastodon.social": social.url,
            "s3://bucket/": f"file://{home}/",
        }
        if "curl" in text:
            desk = stack.enter_context(serving(home / "demo.db", is_demo=True))
            stand_ins["127.0.0.1:8642/"] = desk.removeprefix("http://")
        if "--scheduler" in text:
            options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
            cluster = stack.enter_context(LocalCluster(n_workers=1, processes=False, **options))
            stand_ins["tcp://HOST:8786"] = cluster.scheduler_address
        Reader(home, stand_ins, monkeypatch).follow(text)
