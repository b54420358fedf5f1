"""Our exports, as read by newsboat, pandoc and MediaWiki's parser."""

import os
import sqlite3
from contextlib import closing

import pytest
from selectolax.lexbor import LexborHTMLParser

from citeworthy import Judgment
from tests.integration.headlines import TITLES, url_of
from tests.integration.programs import PATIENCE, program, run
from tests.support.desks import serving
from tests.support.streams import at, doc


def test_newsboat_shows_each_entry_once(cited, tmp_path):
    newsboat, urls, cache = program("newsboat"), tmp_path / "urls", tmp_path / "cache.db"
    (tmp_path / "config").write_text(f"download-timeout {PATIENCE}\n")
    environment = {"HOME": str(tmp_path), "LC_ALL": "C.UTF-8", "PATH": os.defpath}

    def reload():
        files = ("-u", urls, "-c", cache, "-C", tmp_path / "config")
        return int(
            run(newsboat, *files, "-x", "reload", "print-unread", env=environment).split()[0]
        )

    with serving(cited.path) as desk:
        urls.write_text(f"{desk}feed.atom?which=cited\n")
        assert reload() == len(TITLES)
        cited.add([doc(50, "Ada Quill, with no link."), Judgment("ada", "50", "vital", at(100))])
        assert reload() == len(TITLES) + 1
    with closing(sqlite3.connect(cache)) as database:
        read = set(database.execute("SELECT title, url, author FROM rss_item"))
    assert read > {(title, url_of(number), "Kim Lee") for number, title in enumerate(TITLES)}


def test_pandoc_makes_a_bibliography_of_our_csl_json(cited, tmp_path):
    (file := tmp_path / "references.json").write_bytes(cited.publishing.export("csl-json").content)
    options = ("--citeproc", "--fail-if-warnings", "--bibliography", file, "--wrap=none")
    page = run(program("pandoc"), *options, input="---\nnocite: '@*'\n---\n")
    entries = LexborHTMLParser(page).css(".csl-entry")
    assert {entry.css_first("a").attributes["href"] for entry in entries} == set(
        map(url_of, range(len(TITLES)))
    )
    text = " ".join(entry.text() for entry in entries).lower()
    assert "lee, kim" in text and str(at(0).year) in text
    assert "<b>bold</b>" in text.replace("\u200b", "") and "zoë &" in text and "東京" in text


@pytest.mark.parametrize("number", range(len(TITLES)))
def test_no_markup_escapes_from_a_title_in_a_reference(cited, mediawiki, number):
    reference = cited.publishing.reference(str(number), "wikitext")
    page = mediawiki.render(f"A claim.{reference} The end.\n\n<references />")
    assert page.css_first("p").text().strip() == "A claim.[1] The end."
    [note] = page.css("ol.references cite")
    [link] = note.css("a")
    assert (link.attributes["href"], link.text()) == (url_of(number), TITLES[number])
    assert (note.css_first(".last").text(), note.css_first(".first").text()) == ("Lee", "Kim")
    assert not page.css(".error, b, i")


def test_an_exported_list_is_plain_headlines_with_references(cited, mediawiki):
    page = mediawiki.render(cited.publishing.export("wikitext").content.decode())
    assert [each.text() for each in page.css("h2")] == ["Ada Quill"]
    lines = page.css("ul > li")
    assert sorted(line.text(deep=False) for line in lines) == sorted(TITLES)
    assert len(page.css("ol.references > li")) == len(TITLES) and not page.css(".error")
