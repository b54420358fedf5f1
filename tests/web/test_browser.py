"""The editor's day, in Chromium."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

from playwright.sync_api import expect

from citeworthy import Target
from citeworthy.sample import load_sample
from tests.support.desks import serving
from tests.support.pages import MARKDOWN, TEXTS, news
from tests.support.screens import FLAWS, button, entry, follow, grades
from tests.support.servers import Answer, Server, wait_until
from tests.support.streams import ADA, doc
from tests.support.wiki import serve_wiki


def feed(site, *titles):
    date = format_datetime(datetime.now(UTC) - timedelta(hours=1))
    items = "".join(
        f"<item><title>{title}</title><link>{site.url}/{n}</link><pubDate>{date}</pubDate>"
        f"<description>{title}, the harbour office said.</description></item>"
        for n, title in enumerate(titles)
    )
    return f'<rss version="2.0"><channel><title>Quay News</title>{items}</channel></rss>'


def test_from_first_run_to_a_published_reference(page, workspace):
    with Server() as site, serving(workspace.path) as url:
        site["/feed"] = feed(site, "Ada Quill opens a school", "Ada Quill buys a boat", "Rain")
        site["/broken"], site["/hook"] = Answer(status=500), "ok"
        page.goto(url)
        page.get_by_label("A person, organisation").fill("Ada Quill")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Watching Ada Quill.")).to_be_visible()
        opml = f'<opml><body><outline text="Old News" xmlUrl="{site.url}/broken"/></body></opml>'
        file = {"name": "feeds.opml", "mimeType": "text/xml", "buffer": opml.encode()}
        page.get_by_label("OPML").set_input_files(file)
        button(page, "Follow them").click()
        expect(page.get_by_text("Failing: Old News.")).to_be_visible()
        page.get_by_label("A site or feed").fill(site.url + "/feed")
        button(page, "Follow").click()
        expect(page.get_by_text("Following Quay News.")).to_be_visible()

        follow(page, "Open the inbox")
        school = page.get_by_role("article", name="opens a school")
        expect(school.locator("mark")).to_have_text("Ada Quill")
        school.get_by_text("More").click()
        button(school, "Copy a wiki reference").click()
        expect(page.get_by_role("status")).to_have_text("Copied.")
        assert "{{cite" in page.evaluate("navigator.clipboard.readText()")
        button(school, "Cite").click()
        wait_until(workspace.judged)

        follow(page, "Publish")
        page.get_by_label("As Markdown").select_option("wikitext")
        with page.expect_download() as download:
            button(page, "Download").click()
        assert "title=Ada Quill opens a school" in download.value.path().read_text()
        issue = f"[A boat]({site.url}/1) and [more](https://elsewhere.example/x)".encode()
        file = {"name": "issue.md", "mimeType": "text/markdown", "buffer": issue}
        page.get_by_label("Markdown, HTML, wikitext").set_input_files(file)
        button(page, "Learn").click()
        expect(page.get_by_role("alert")).to_contain_text("1 new citation from 2 links")
        page.get_by_text("no kept document has this address (1)").click()
        expect(page.get_by_text("https://elsewhere.example/x")).to_be_visible()
        page.get_by_label("To a mail address or webhook").fill(site.url + "/hook")
        page.locator("#add-digest [name=which]").select_option("cited")
        button(page, "Schedule").click()
        button(page, "Send now").click()
        assert b"opens a school" in wait_until(lambda: site.asked("/hook"))[0].body

        follow(page, "Sources")
        expect(page.get_by_role("listitem").filter(has_text="Old News")).to_contain_text("500")
        expect(page.get_by_role("listitem").filter(has_text="Quay News")).to_contain_text("2 cited")
        button(page, "Remove Old News").click()
        expect(page.get_by_text("Old News")).to_have_count(0)


def test_judging_by_keyboard_teaches_and_can_be_undone(page, workspace):
    cars = [doc(n, f"Jaguar unveils car {n} with an engine", author="motors") for n in range(4)]
    cats = [doc(n, f"Jaguar stalks deer {n} in the jungle", author="nature") for n in range(4, 9)]
    workspace.add([Target("jaguar", "entity", "Jaguar"), *cars, *cats])
    with serving(workspace.path, is_demo=True) as url:
        page.goto(url + "?at_least=garbage")
        current = page.locator(".entry.current")
        shown = [each.get_attribute("data-document") for each in page.locator(".entry").all()]
        for key in "cusw":
            page.keyboard.press(key)
        expect(current).to_be_focused()
        wait_until(lambda: page.wait_for_timeout(20) or len(grades(workspace)) == 4)
        assert sorted(grades(workspace).values()) == ["garbage", "neutral", "useful", "vital"]
        assert grades(workspace)[shown[0]] == "vital"
        for _ in range(4):
            page.keyboard.press("z")
        expect(page.locator('[data-count=""]')).to_have_text("9")
        wait_until(lambda: page.wait_for_timeout(20) or not grades(workspace))
        expect(current).to_have_attribute("data-document", shown[0])

        for number in (8, 7):
            button(entry(page, number), "Wrong entity").press("Enter")
        expect(entry(page, 4).locator(".change")).to_contain_text("▼")
        page.reload()
        expect(current).to_contain_text("unveils car")
        page.keyboard.press("j")
        page.keyboard.press("r")
        expect(current.locator(".whole")).to_contain_text("Jaguar")
        page.keyboard.press("/")
        page.keyboard.type("stalks")
        page.keyboard.press("Enter")
        expect(page.locator(".entry")).to_have_count(3)
        page.wait_for_load_state()
        assert len(grades(workspace)) == 2
    page.keyboard.press("c")
    expect(page.get_by_role("status")).to_contain_text("Not saved")
    expect(page.locator(".entry")).to_have_count(3)


def test_more_and_new_entries_come_without_losing_ones_place(page, workspace):
    workspace.add([ADA, *(doc(n, f"Ada Quill spoke {n}") for n in range(4))])
    with serving(workspace.path, is_demo=True) as url:
        page.goto(url + "?limit=2")
        page.keyboard.press("j")
        place = page.locator(".current").get_attribute("data-document")
        page.keyboard.press("j")
        expect(page.locator(".entry")).to_have_count(4)
        workspace.add([doc(9, "Ada Quill left")])
        expect(button(page, "Show new documents")).to_be_visible()
        expect(entry(page, place)).to_be_focused()
        button(page, "Show new documents").click()
        expect(page.locator(".entry")).to_have_count(5)


def test_filters_mutes_names_and_stories(page, workspace):
    load_sample(workspace)
    with Server() as wiki, serving(workspace.path) as url:
        serve_wiki(wiki, workspace)
        page.goto(url)
        entry(page, 35).get_by_text("More").click()
        button(entry(page, 35), "Mute radio-narrows.example").click()
        expect(entry(page, 35)).to_have_count(0)
        button(page, "Undo").click()
        expect(entry(page, 35)).to_have_count(1)
        page.get_by_text("Filter", exact=True).click()
        page.get_by_label("Language").select_option("fr")
        button(page, "Apply").click()
        expect(page.locator(".entry")).to_have_count(1)

        follow(entry(page, 37), "Ilse Varnholt")
        page.get_by_label("Try another name").fill("Corin Ashgrove")
        button(page, "Preview").click()
        expect(page.locator(".preview mark").first).to_have_text("Corin Ashgrove")
        button(page, "Add as a name").click()
        button(page, "Ban Corin Ashgrove").click()
        expect(button(page, "Allow Corin Ashgrove")).to_be_visible()

        follow(page, "Stories")
        before = len(grades(workspace))
        button(page.get_by_role("article", name="I have crewed"), "Cite").click()
        wait_until(lambda: page.wait_for_timeout(20) or len(grades(workspace)) > before)
        lead = button(page, "Cite Brannock ferry crews vote to strike over night rosters")
        lead.click()
        expect(lead).to_have_count(0)
        page.dispatch_event("body", "keydown", {"key": "я", "code": "KeyZ"})
        expect(lead).to_be_visible()
        assert len(grades(workspace)) == before + 1

        follow(page, "Watching")
        page.get_by_label("A person, organisation").fill("Mercury")
        page.get_by_text("Other names, a").click()
        button(page, "Watch with its names from Wikipedia").click()
        page.get_by_role("button", name="Mercury (planet)").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("Mercury")


def test_text_from_a_stream_stays_text_and_fits_a_phone(page, workspace):
    markup = "\"'><img src=x><script>document.title='run'</script>"
    fields = dict.fromkeys(("title", "author", "source", "lang"), markup + "w" * 200)
    documents = [
        doc(n, f"Ada Quill {markup}", url="javascript:void(0)", tags=(markup,), **fields)
        for n in (1, 2)
    ]
    odd = Target(markup, "story", markup, description=markup, url="javascript:void(0)")
    workspace.add([ADA, odd, *documents, doc(3, markup, story=markup, url="data:text/html,x")])
    workspace.judge("ada", "1", "vital")
    workspace.desk.mute("author", markup)
    page.set_viewport_size({"width": 340, "height": 700})
    with serving(workspace.path, is_demo=True) as url:
        for address in (
            *("?at_least=garbage&lang=&since=2020-01-01", "cited", "stories", "watching", "start"),
            *("sources", "quality", "publish", "api", "target?id=ada&name=Quill"),
        ):
            assert page.goto(url + address).ok
            assert page.evaluate(FLAWS) == {"markup": 0, "unnamed": 0, "overflow": False}, address
        page.goto(url + "cited")
        expect(page.locator(".passage")).to_contain_text(markup)


def test_another_sites_page_can_change_nothing(page, workspace):
    workspace.add([ADA, doc(1, "Ada Quill")])
    with Server() as other, serving(workspace.path, is_demo=True) as url:
        form = f'<form method="post" action="{url}api/learn?name=a.md"><button>Go</button></form>'
        other["/"] = Answer(form, headers={"Content-Type": "text/html"})
        page.goto(other.url)
        button(page, "Go").click()
        expect(page.get_by_text("Requests from other sites are refused")).to_be_visible()
        follow(page, "Open the desk")
        expect(page.get_by_role("heading", name="Inbox")).to_be_visible()


def test_from_a_folder_of_pages_to_a_patch(page, workspace, tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "ilse.md").write_text(MARKDOWN + "\n## `<img src=x>`\n\nA `<script>` tag is text.\n")
    (site / "other.md").write_text("# Other\n\nIt is something else.\n")
    jam = news("jam", "Ilse Varnhagen will judge a contest.", title="Ilse Varnhagen to judge jam")
    workspace.add([*map(news, TEXTS), jam])
    with serving(workspace.path) as url:
        page.goto(f"{url}watching")
        page.get_by_text("Set up from your site").click()
        page.get_by_label("A folder of pages").set_input_files(site)
        expect(page.get_by_label("Its pages are about")).to_have_value("entity")
        button(page, "Preview").click()
        page.locator(".site-pages").get_by_label("Other").uncheck()
        button(page, "Watch them").click()
        follow(page, "Updates for Ilse Varnhagen")
        expect(page.locator(".part", has_text="Fits no section")).to_contain_text("a contest")
        page.get_by_label("May change the page").check()
        button(page, "Make a patch of those ticked").click()
        expect(page.locator(".diff .added")).to_contain_text("runs 17 telescopes")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the patch").click()
        assert download.value.path().read_text().startswith("--- a/ilse.md")
        page.set_viewport_size({"width": 360, "height": 640})
        assert not any(page.evaluate(FLAWS).values())

        page.goto(url)
        expect(entry(page, "figure").locator(".side-by-side mark")).to_have_text(["14", "17"])
        entry(page, "prize").get_by_text("More").click()
        button(entry(page, "prize"), "Never cite wire.example.com").click()
        expect(entry(page, "prize")).to_contain_text("as not to be cited")
    assert [each.id for each in workspace.targets(formed=False)] == ["ilse-varnhagen"]
