import io
import os
import re
import subprocess
import tarfile
from datetime import UTC, datetime
from threading import Event, Thread

import pytest

from citeworthy import InputError, NotFoundError, Workspace
from citeworthy.formats.pages.reading import read_page
from citeworthy.workspace.pages import refreshing
from tests.support.pages import CITED, HTML, MARKDOWN, NAME, SOURCES, TEXTS, WIKITEXT, news
from tests.support.servers import Answer, Server, wait_until
from tests.support.wiki import serve_wiki

ID = "ilse-varnhagen"
ENDINGS = {"markdown": "md", "wikitext": "wiki", "html": "html"}
WIRE = (
    "Ilse Varnhagen announced on Monday that a comet found from Tarn will pass close to Mars in "
    "the autumn. The orbit was worked out over eleven nights with the help of amateurs in Chile, "
    "who first saw its tail split in two. Dust from the comet may endanger three spacecraft."
)
LIST = "Wikipedia:Reliable sources/Perennial sources"
ROWS = """{| class="wikitable"
|- class="s-d" id="Daily Rumour"
| [[Daily Rumour]]
| {{WP:RSPSTATUS|d}}
| {{WP:RSPUSES|rumour.example|www.rumour.example.net}}
|- class="s-gr"
| ''[[Sky Times (paper)|Sky Times]]'' || {{WP:RSPSTATUS|gr}} || {{WP:RSPUSES|times.example}}
|- class="s-gu" id="Sky Times blogs"
| Blogs || {{WP:RSPSTATUS|gu}} || {{WP:RSPUSES|times.example/blogs}}
|- class="s-gr"
| Old || {{WP:RSPSTATUS|gr}} || {{WP:RSPUSES|sold.example}}
|- class="s-d"
| New || {{WP:RSPSTATUS|d}} || {{WP:RSPUSES|sold.example}}
|}"""


@pytest.fixture
def server():
    with Server() as server:
        yield server


def write(path, text, day=None):
    path.write_bytes(text.encode())
    if day:
        os.utime(path, (time := datetime(2025, 3, day, tzinfo=UTC).timestamp(), time))
    return path


@pytest.fixture
def page(workspace, tmp_path):
    workspace.watch(NAME)
    workspace.pages.set(ID, path := write(tmp_path / "page.md", MARKDOWN, day=2))
    return path


def shown(workspace, **filters):
    return {entry.document.id: entry for entry in workspace.inbox(**filters)}


def cited(workspace):
    return [each.document.id for each in workspace.judged(grades=["vital"])]


def test_what_the_page_has_comes_after_what_is_new(workspace, page):
    old = news("old", f"{NAME} opened a dome at Tarn with a speech.", url=CITED, title=NAME)
    workspace.add([old, news("mirror", title=NAME), *map(news, ("retelling", "prize", "figure"))])
    entries = shown(workspace)
    assert set(list(entries)[:2]) == {"prize", "figure"}
    assert {entries[id].grade for id in ("mirror", "old")} == {"neutral"}
    assert str(entries["prize"].passage).startswith("On Friday she won the Halley Medal")
    first_reasons = {id: entry.reasons[0].text for id, entry in entries.items()}
    assert first_reasons["prize"].startswith("adds: On Friday")
    assert first_reasons["retelling"] == "your page has this, under Honours"
    assert first_reasons["old"] == "your page cites this already"
    assert list(shown(workspace, limit=2)) == list(entries)[:2]


def test_without_a_page_a_retelling_of_what_was_cited_sinks(workspace):
    workspace.watch(NAME)
    again = news("again", "Ilse Varnhagen won the Halley Medal for finding a distant giant.")
    workspace.add([news("prize"), again, news("figure")])
    workspace.judge(ID, "prize", "vital")
    new, old = workspace.inbox()
    assert (new.document.id, old.comparison.standing, old.grade) == ("figure", "retells", "neutral")


def test_a_score_uses_the_page_of_its_time(workspace, page):
    workspace.pages.set(ID, write(page, f"# {NAME}\n\nNothing is known yet.\n", day=4))
    texts = {day: TEXTS["mirror"].replace("She", "Varnhagen", day // 2) for day in (1, 3, 5)}
    workspace.add(news(str(day), text, day=day, title=NAME) for day, text in texts.items())
    before = workspace.assessments()
    assert [each.score < 0.1 for each in before] == [False, True, False]
    workspace.upkeep.rebuild()
    assert workspace.assessments() == before
    assert workspace.pages.version(ID, datetime(2025, 3, 3, tzinfo=UTC)).text == MARKDOWN


@pytest.mark.parametrize("markup", SOURCES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_patch_applies_and_saving_it_clears_the_entries(workspace, tmp_path, markup, line_end):
    source = SOURCES[markup].replace("\n", line_end)
    path = write(tmp_path / f"page.{ENDINGS[markup]}", source)
    workspace.pages.set(workspace.watch(NAME).id, path)
    workspace.add(map(news, TEXTS))
    outline = workspace.pages.updates(ID).sections
    kinds = [(each.title, sorted(update.kind for update in each.updates)) for each in outline]
    assert kinds[:3] == [("", ["source"]), ("Work", ["change"]), ("Honours", ["add", "source"])]

    patch = workspace.pages.patch(ID, ["all"])
    assert path.read_bytes() == source.encode()
    subprocess.run(["git", "apply"], input=patch.diff.encode(), cwd=tmp_path, check=True)
    assert path.read_bytes() == patch.text.encode()
    assert "citation needed" not in patch.text and "your own words" in patch.text
    assert ("1 March 2025" in patch.text) == (markup == "wikitext")
    saved = read_page(markup, patch.text)
    [medal] = [each for each in saved.sentences if "Halley" in each.text]
    assert saved.sections[medal.section].title == "Honours"
    assert all(each.has_reference for each in saved.sentences if "Kepler" in each.text)

    assert workspace.pages.refresh().cited == 3
    assert list(shown(workspace)) == ["mirror"]
    assert not workspace.pages.updates(ID).updates


@pytest.mark.parametrize("markup", SOURCES)
def test_a_sources_words_stay_text_in_a_patch(workspace, markup):
    workspace.watch(NAME)
    workspace.pages.set_content(ID, f"page.{ENDINGS[markup]}", SOURCES[markup].encode())
    said = "Ilse Varnhagen wrote {{delete}} and <script>x</script> on [[walls]] --> today."
    workspace.add([news("odd", said)])
    text = workspace.pages.patch(ID, ["all"]).text
    assert not re.search(r"\{\{delete|(?<!\\)<script", text)
    assert any(said in each.text for each in read_page(markup, text).sentences)


def test_updates_have_each_piece_of_news_once(workspace, page):
    won = f"{NAME} has won the Halley Medal for her comets. She also thanked her team at length."
    guests = f"The fair opens on Saturday. Guests include Tom Pellew, {NAME} and the lifeboat crew."
    workspace.add(
        [
            news("won", won, title="Varnhagen wins a medal"),
            news("again", f"The Halley Medal goes to {NAME} this year.", title=f"{NAME} honoured"),
            news("fair", guests, title="Weekend diary"),
            news("jam", f"{NAME} will judge a marmalade contest.", title=f"{NAME} to judge jam"),
        ]
    )
    pending = workspace.pages.updates(ID)
    medal, jam = pending.updates
    assert "Halley Medal" in medal.finding.text and medal.finding.section == "Honours"
    assert pending.unplaced == (jam,)
    text = workspace.pages.patch(ID, [jam.id]).text
    assert re.search(r"(?s)Kepler.*marmalade.*where it belongs.*## References", text)

    write(page, MARKDOWN + f"\nA [medal]({medal.document.url}) followed.\n")
    workspace.pages.refresh()
    assert workspace.pages.updates(ID).updates == [jam]


def test_a_report_whose_main_news_the_page_has_is_not_vital(workspace, page):
    text = f"{NAME} was given the Kepler Cup in 2016. Varnhagen thanked her patient colleagues."
    workspace.add([news("late", text, title=f"{NAME} given Kepler Cup in 2016")])
    [entry] = workspace.inbox()
    assert "your page has its main news" in [each.text for each in entry.reasons]
    assert entry.grade != "vital"


def test_a_change_is_shown_beside_other_news(workspace, page):
    resigned = f"{NAME} resigned as director of the Tarn Observatory on 3 March, after 14 years."
    rest = "Rain fell. Roads closed. The observatory runs 17 telescopes on the ridge."
    workspace.add([news("both", f"{resigned} {rest}", title=f"{NAME} resigns as director")])
    [entry] = workspace.inbox()
    assert str(entry.passage) == resigned
    assert entry.reasons[0].text.startswith("adds: ")
    assert entry.reasons_beside_passage[0].text.startswith("may change 14 to 17")


def test_a_citation_that_was_undone_stays_so(workspace, page):
    workspace.add([news("prize", url=f"{CITED}?utm_source=x")])
    assert workspace.pages.refresh().cited == 1
    workspace.undo(ID, "prize")
    write(page, MARKDOWN + "\nMore.\n")
    assert workspace.pages.refresh().changed == [ID]
    assert not cited(workspace)


def test_a_page_that_fails_keeps_its_last_good_version(workspace, page):
    for damage, cause in ((page.unlink, "No such file"), (page.touch, "holds no text")):
        damage()
        assert cause in workspace.pages.refresh().failures[ID]
        assert cause in workspace.pages.status(ID).error
        assert workspace.pages.version(ID).text == MARKDOWN
    write(page, MARKDOWN)
    workspace.pages.refresh()
    assert not workspace.pages.failures() and len(workspace.pages.status(ID).versions) == 1


def test_a_web_page_is_not_replaced_by_a_notice(workspace, server):
    server["/ilse"] = HTML.encode()
    workspace.pages.set(workspace.watch(NAME).id, f"{server.url}/ilse")
    for answer in (Answer(b"", 500), b"<p>We will be back soon.</p>"):
        server["/ilse"] = answer
        assert workspace.pages.refresh().failures
        assert workspace.pages.version(ID).text == HTML


def test_the_key_in_a_pages_address_is_used_but_not_shown(workspace, server, tmp_path):
    server["/ilse"], key = HTML.encode(), "Zq81secretT0ken"
    public = f"{server.url}/ilse?spaceKey=DOCS"
    status = workspace.pages.set(workspace.watch(NAME).id, f"{public}&token={key}")
    assert not workspace.pages.refresh().failures
    assert [each.query["token"] for each in server.asked("/ilse")] == [key, key]
    assert str(status.source) == workspace.target(ID).url == public
    dump = workspace.upkeep.dump(tmp_path / "dump.jsonl").path.read_text()
    assert key not in f"{status} {workspace.pages.updates(ID)} {dump}"


def test_following_keeps_a_page_fresh(workspace, page, monkeypatch):
    monkeypatch.setitem(refreshing._INTERVALS, "file", 0.02)
    workspace.add([news("prize")])

    def follow():
        with Workspace(workspace.path) as own:
            own.sources.follow(stop)

    stop = Event()
    (thread := Thread(target=follow)).start()
    try:
        write(page, MARKDOWN + "\nShe [won](https://wire.example.com/prize).\n")
        wait_until(lambda: cited(workspace) == ["prize"])
    finally:
        stop.set()
        thread.join()


def test_a_namesake_of_a_removed_target_has_no_page(workspace, page):
    workspace.unwatch(ID)
    workspace.watch(NAME, different=True)
    with pytest.raises(NotFoundError, match="has no page"):
        workspace.pages.updates(NAME)


def test_a_restored_workspace_has_its_pages(workspace, page, tmp_path):
    workspace.add([news("mirror")])
    workspace.upkeep.dump(tmp_path / "all.jsonl")
    with Workspace(tmp_path / "other.db") as other:
        other.upkeep.restore(tmp_path / "all.jsonl")
        assert other.inbox()[0].comparison.standing == "copies"


@pytest.fixture
def wikipedia(workspace, server):
    pages = {NAME: WIKITEXT, LIST: "Intro\n{{/1}}", f"{LIST}/1": ROWS}
    wiki = serve_wiki(server, workspace, pages)
    workspace.profiles.watch(NAME)
    return wiki


def test_wikipedias_verdicts_hold_for_its_targets_alone(workspace, wikipedia):
    of = workspace.pages.verdicts.of
    verdict = of("https://news.rumour.example/a", ID)
    assert str(verdict) == "Daily Rumour is deprecated on en.wikipedia.org"
    assert verdict.link.endswith("/Perennial_sources#Daily_Rumour")
    sites = ("times.example/a", "times.example/blogs/a", "times.example/blogsy", "sold.example")
    assert [of(s, ID).rating for s in sites] == ["reliable", "unreliable", "reliable", "mixed"]
    assert of("norumour.example", ID) is None
    assert of("rumour.example", workspace.watch("Other").id) is None
    workspace.pages.verdicts.mark("https://www.rumour.example/", trusted=True)
    assert of("rumour.example", ID).rating == "trusted"


def test_a_list_that_cannot_be_read_stays_as_it_was(workspace, wikipedia):
    wikipedia.pages[LIST] = "Moved."
    workspace.pages.verdicts.refresh_lists(force=True)
    [kept] = workspace.pages.verdicts.lists()
    assert kept.sites == 5 and "no table" in kept.error


def test_a_deprecated_source_is_last_flagged_and_replaced(workspace, wikipedia):
    title = "Varnhagen's comet will pass close to Mars"
    other = "A comet will pass close to Mars in the autumn, Ilse Varnhagen of Tarn says. Its dust "
    other += "may endanger spacecraft, and amateurs in Chile saw its tail split."
    workspace.add(
        [
            news("rumour", WIRE, title=title, url="https://rumour.example/comet"),
            news(
                "report", other, title="Comet to pass close to Mars", url="https://times.example/c"
            ),
            news("mirror"),
        ]
    )
    last = workspace.inbox()[-1]
    assert (last.document.id, last.grade, last.instead.id) == ("rumour", "neutral", "report")
    assert {each.document.id for each in workspace.pages.updates(ID).updates} == {"report"}
    [story] = [s.target for s in workspace.stories.rising() if s.coverage]
    assert workspace.stories.get(story.id).lead.document == "report"
    workspace.judge(ID, "rumour", "vital")
    for format in ("markdown", "html", "wikitext", "csv", "jsonl", "csl-json", "atom"):
        assert b"is deprecated" in workspace.publishing.export(format).content


def test_the_original_stands_for_its_copies_unless_barred_or_overruled(workspace, page):
    days = {"late": 5, "first": 3, "second": 4}
    workspace.add(news(id, WIRE, day, url=f"https://{id}.example/a") for id, day in days.items())
    assert list(shown(workspace)) == ["first"]
    workspace.pages.verdicts.mark("first.example", trusted=False)
    [entry] = workspace.inbox()
    assert (entry.document.id, {c.id for c in entry.copies}) == ("second", {"first", "late"})
    workspace.pages.verdicts.prefer_copy("https://late.example/a")
    assert list(shown(workspace)) == ["late"]


def test_an_edit_on_the_wiki_clears_the_entry(workspace, wikipedia):
    workspace.add([news("prize")])
    wikipedia.pages[NAME] = workspace.pages.patch(ID, ["all"]).text
    workspace.sources.follow(once=True)
    assert cited(workspace) == ["prize"] and not workspace.inbox()


SITE = {
    "people/ilse.md": MARKDOWN,
    "topics/index.html": "<title>Sky mapping (SM) | Sky pages</title><p>It maps the sky.</p>",
    "topics/Tarn_(town).wiki": "'''Tarn''', or '''Tarnow''', is a town.",
    "topics/later.md": "---\ndraft: true\n---\nNot yet.",
    "_posts/2025-01-01-news.md": "A post.",
    "README.md": "How to build.",
}


@pytest.mark.parametrize("is_archive", [False, True])
def test_a_site_gives_a_target_for_each_page(workspace, tmp_path, is_archive):
    site = tmp_path / "site"
    for name, text in SITE.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        write(site / name, text)
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        archive.add(site, "site")
    given = {"content": content.getvalue()} if is_archive else {}
    preview = workspace.pages.add_site(site, preview=True, **given)
    assert len(preview.left_out) == 3 and not workspace.targets()
    assert workspace.pages.add_site(site, **given) == preview
    assert [(t.id, t.names, t.description[:14]) for t in workspace.targets()] == [
        (ID, (NAME, "I. M. Varnhagen"), NAME),
        ("sky-mapping", ("Sky mapping", "SM"), "It maps the sk"),
        ("tarn-town", ("Tarn", "Tarnow"), "Tarn, or Tarno"),
    ]
    again = workspace.pages.add_site(site, only=["people/*"], **given)
    assert [each.is_watched for each in again.pages] == [True]


def test_a_sitemap_is_followed_only_to_public_hosts_or_its_own(workspace, server):
    def listing(root, kind, *urls):
        items = "".join(f"<{kind}><loc>{url}</loc></{kind}>" for url in urls)
        return (
            f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'.encode()
        )

    with Server() as other:
        other["/secret"] = server["/ilse"] = HTML.encode()
        pages = (
            f"{server.url}/",
            f"{server.url}/ilse",
            f"{server.url}/gone",
            f"{other.url}/secret",
        )
        server["/part.xml"] = listing("urlset", "url", *pages)
        server["/sitemap.xml"] = listing("sitemapindex", "sitemap", f"{server.url}/part.xml")
        site = workspace.pages.add_site(f"{server.url}/sitemap.xml")
        assert not other.requests
    assert [each.name for each in site.pages] == [NAME] and len(site.left_out) == 3
    assert not workspace.pages.refresh().failures


def test_a_site_without_pages_is_refused(workspace, tmp_path):
    (tmp_path / "site").mkdir()
    with pytest.raises(InputError, match="no page to watch"):
        workspace.pages.add_site(tmp_path / "site")
