"""A real MediaWiki on SQLite, with the Cite extension, served by PHP's own web server."""

import os
from contextlib import contextmanager
from pathlib import Path
from xml.sax.saxutils import escape

import httpx
from selectolax.lexbor import LexborHTMLParser

from tests.integration.programs import PATIENCE, missing, program, run, server

_PACKAGES = "mediawiki php-cli php-sqlite3"
_SETTINGS = """
$wgServer = 'http://127.0.0.1:' . ($_SERVER['SERVER_PORT'] ?? 80);
$wgCacheDirectory = __DIR__ . '/cache';
$wgRateLimits = [];
$wgPingback = $wgEnableEmail = false;
$wgJobRunRate = 0;
wfLoadExtension('Cite', "$IP/" . (is_dir("$IP/extensions-core") ? 'extensions-core' : 'extensions')
    . '/Cite/extension.json');
"""
# Wikipedia's own need its Lua modules. These put each field where a test can find it.
_CITE_FIELDS = "title last first last1 first1 last2 author work website date access-date language"
_CITE = '<cite>[{{{url}}} <span class="title">{{{title}}}</span>]' + "".join(
    f' <span class="{field}">{{{{{{{field}|}}}}}}</span>' for field in _CITE_FIELDS.split()[1:]
)
_TEMPLATES = {
    "Template:Cite news": f"{_CITE}</cite>",
    "Template:Cite web": f"{_CITE}</cite>",
    "Template:Reflist": "<references />",
}


class MediaWiki:
    """`api` is the address of api.php. The wiki lasts for all tests, so give pages new titles."""

    def __init__(self, port, maintain, client):
        self.url = f"http://127.0.0.1:{port}"
        self.api = f"{self.url}/api.php"
        self._maintain = maintain
        self._client = client

    def call(self, **parameters):
        sent = {"format": "json", "formatversion": 2, **parameters}
        answer = self._client.post(self.api, data=sent).raise_for_status().json()
        assert "error" not in answer, answer
        return answer

    def edit(self, title, wikitext):
        """Save a page now, as an anonymous editor. Returns the id of the revision."""
        saved = self.call(action="edit", title=title, text=wikitext, token="+\\")
        return saved["edit"].get("newrevid")

    def load(self, pages):
        """Import pages: for each title its wikitext, or its wikitexts by ISO time."""
        parts = []
        for title, versions in pages.items():
            dated = versions if isinstance(versions, dict) else {"2020-01-01T00:00:00Z": versions}
            revisions = "".join(
                f"<revision><timestamp>{time}</timestamp><contributor><ip>127.0.0.1</ip>"
                f"</contributor><text>{escape(text)}</text></revision>"
                for time, text in dated.items()
            )
            parts.append(f"<page><title>{escape(title)}</title>{revisions}</page>")
        self._maintain("importDump.php", input=f"<mediawiki>{''.join(parts)}</mediawiki>")

    def render(self, wikitext):
        """The page that saving this wikitext would give, as a tree for CSS selectors."""
        options = {"pst": 1, "disablelimitreport": 1, "disableeditsection": 1}
        parsed = self.call(action="parse", title="Sandbox", text=wikitext, **options)
        return LexborHTMLParser(parsed["parse"]["text"])


@contextmanager
def running(folder):
    php, home = program("php", _PACKAGES), Path(os.environ.get("MEDIAWIKI", "/usr/share/mediawiki"))
    if not (home / "api.php").is_file():
        missing(f"MediaWiki in {home} or $MEDIAWIKI", _PACKAGES)
    if "pdo_sqlite" not in run(php, "-m"):
        missing("PHP's SQLite driver", _PACKAGES)
    settings = folder / "LocalSettings.php"
    environment = os.environ | {"MW_CONFIG_FILE": str(settings)}

    def maintain(script, *arguments, **options):
        run(php, home / "maintenance" / script, *arguments, env=environment, **options)

    maintain(
        "install.php",
        *("--dbtype=sqlite", f"--dbpath={folder}", f"--confpath={folder}", "--scriptpath="),
        *("--server=http://127.0.0.1", "--pass=only-for-these-tests", "Testwiki", "Admin"),
    )
    settings.write_text(settings.read_text() + _SETTINGS)

    def command(port):
        options = ("-d", "opcache.enable_cli=1", "-d", "max_execution_time=0")
        return [php, *options, "-S", f"127.0.0.1:{port}", "-t", home]

    with (
        server(command, folder / "php.log", ") started", env=environment) as port,
        httpx.Client(timeout=PATIENCE, trust_env=False) as client,
    ):
        wiki = MediaWiki(port, maintain, client)
        wiki.load(_TEMPLATES)
        # The first request compiles all the PHP, which could take longer than the product waits.
        wiki.render("{{Reflist}}")
        yield wiki
