import io
import random
import zipfile
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage

import pytest
from typer.testing import CliRunner

from citeworthy import InputError, Judgment, Target
from citeworthy.cli import app
from tests.support.streams import ADA, FILLER, at, doc

WORKS = Target("works", "entity", "Tidal Works", url="https://wiki.example/TW")
FLOOD = Target("flood", "story", "The flood")
MARCH = datetime(2024, 3, 5, tzinfo=UTC)
BOTH, HERS, NEITHER, POST = (f"https://a.example/{n}" for n in (1, 2, 3, 4))


@pytest.fixture
def learn(workspace):
    workspace.add(
        [
            *(ADA, WORKS, FLOOD),
            doc(1, "Ada Quill visited Tidal Works.", title="A visit", url=BOTH),
            doc(2, "Ada Quill won.", title="A win", url=HERS),
            doc(3, "The mayor won.", title="An election", url=NEITHER),
            doc(4, "The water is rising.", story="flood", url=POST),
            doc(5, "Ada Quill is right.", url=f"{HERS}#comment-5"),
        ]
    )
    return lambda text, name="issue.md", **options: workspace.publishing.learn_content(
        name, text if isinstance(text, bytes) else text.encode(), **options
    )


def pairs(learned):
    return sorted(f"{each.target} {each.document}" for each in learned.placed)


def test_the_target_comes_from_the_nearest_evidence(learn):
    cases = {
        f"Tidal Works grew. Ada Quill [came]({BOTH}). Tidal Works won.": ["ada 1"],
        f"Quill [came]({BOTH}).": ["ada 1"],
        f"Ada Quill [came]({BOTH}) to Tidal Works.": ["ada 1", "works 1"],
        f"Tidal Works had a guest. [More]({BOTH})": ["works 1"],
        f"## News of Tidal Works\n\nA [visit]({BOTH}).": ["works 1"],
        f"## Tidal Works\n\nAda Quill [came]({BOTH}).": ["works 1"],
        f"## Ada Quill\n\nNone.\n\n## Other\n\nTidal Works had [a guest]({BOTH}).": ["works 1"],
        f"**Tidal Works**\n\n- {BOTH}": ["works 1"],
        f"- Ada Quill\n  - <{HERS}>\n- Tidal Works\n  - [x][1]\n\n[1]: {BOTH}": [
            "ada 2",
            "works 1",
        ],
        f"- Ada Quill\n- [a visit]({BOTH})": [],
        f"Ada Quill came.[^a] Tidal Works grew.\n\n[^a]: [A visit]({BOTH}), Wire.": ["ada 1"],
        f"| Ada Quill | {HERS} |\n|-|-|\n| Tidal Works | {BOTH} |": ["ada 2", "works 1"],
        f"Someone [won]({HERS}).": ["ada 2"],
        f"{{{{card|url={HERS}|wide}}}}": ["ada 2"],
        f"Ada Quill [is mayor]({NEITHER}).": ["ada 3"],
        f"One [reader]({POST}) wrote.": ["flood 4"],
        f"[A reader]({HERS}#comment-5), and [another]({HERS}#comment-6).": ["ada 5"],
        f"[x](http://www.a.example/2/?utm_source=letter)\n\n    {BOTH} Ada Quill": ["ada 2"],
        f"[x](https://web.archive.org/web/2024/{HERS})": ["ada 2"],
    }
    assert {text: pairs(learn(text, dry_run=True)) for text in cases} == cases


def test_a_page_about_a_target_cites_for_that_target(learn):
    text = f"Ada Quill came.<ref>{{{{Cite news |title=A {{{{!}}}} b |url={BOTH}}}}}</ref>"
    page = f'<link rel="canonical" href="{WORKS.url}"><p>Ada Quill <a href="{BOTH}">came</a>'
    for learned in (
        learn(text, "Tidal_Works.wiki"),
        learn(text, "notes.txt", target="Tidal Works"),
        learn(page, "saved.html"),
        learn(f"<title>Tidal Works (yard) - Wikipedia</title><a href={BOTH}>x</a>", "saved.html"),
    ):
        assert pairs(learned) == ["works 1"]


def test_wikitext(learn):
    learned = learn(
        f"== Events ==\n'''[[Ada Quill|She]]''' came.<ref name=a/> Tidal Works grew.\n"
        f"* Someone [{HERS} won]\n* <nowiki>{POST}</nowiki> <!-- {NEITHER} -->\n"
        f"{{{{reflist|refs=<ref name=a>{{{{cite web |url={BOTH} |access-date=5 March 2024"
        f" |archive-url={POST}}}}}</ref>}}}}",
        "page",
    )
    assert pairs(learned) == ["ada 1", "ada 2"]
    assert learned.placed[0].time == MARCH


def test_a_wikis_export_dates_a_link_by_its_first_revision(learn):
    texts = {"2024-02-01": "None.", "2024-03-05": f"{{{{cite web|url={BOTH}|title=x}}}}"}
    texts["2024-04-01"] = texts["2024-03-05"] + " More."
    revisions = "".join(
        f"<revision><id>1</id><timestamp>{day}T00:00:00Z</timestamp><text>{text}</text></revision>"
        for day, text in texts.items()
    )
    export = (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"><siteinfo/>'
        f"<page><title>Tidal Works</title><ns>0</ns><id>1</id>{revisions}</page></mediawiki>"
    )
    [placed] = learn(export, "export.xml").placed
    assert (placed.target, placed.time) == ("works", MARCH)
    with pytest.raises(InputError, match="damaged"):
        learn(export[:-30], "export.xml")


def test_the_date_is_the_publications(learn):
    link, anchor = f"[x]({HERS})", f'<a href="{HERS}">x</a>'
    for name, text in [
        ("a.md", f"---\ntitle: 'Issue 7'\ndate: 2024-03-05\n---\n{link}"),
        *(("a.md", f"---\n{key}: 2024-03-05\n---\n{link}") for key in ("published", "publishedAt")),
        *(
            ("a.md", f"{day}\n\n{link}")
            for day in ("2024-3-5", "Of 5. March 2024", "5th of March, 2024")
        ),
        *(
            (f"{day}.md", link)
            for day in ("05-Mar-2024", "weekly-march-5-2024", "market-7-2024-03-05")
        ),
        ("a.md", f'\ufeff+++\r\nDate = "March 5, 2024"\r\n+++\r\n{link}'),
        ("_posts/2024-03-05-issue.MD", link),
        ("2024/03/05/index.html", anchor),
        ("a.md", f"# Issue 7\n\nTuesday, 5 March 2024\n\n{link}"),
        ("a.md", f"# Log\n\n## 12 March 2024\n\n## March 5th, 2024\n\n{link}"),
        ("a.html", f'<meta property="article:published_time" content="2024-03-05">{anchor}'),
        ("a.html", f'<time datetime="2024-03-05T00:00:00Z">Tuesday</time>{anchor}'),
        ("a.html", f"<p>05.03.2024<p>{anchor}".encode("utf-16")),
    ]:
        assert [each.time for each in learn(text, name, dry_run=True).placed] == [MARCH], text
    assert learn(link, "2024-02-02.md", date=MARCH, dry_run=True).placed[0].time == MARCH
    for name in ("undated.md", "2020-01-01.md", "2099-01-01.md"):
        assert learn(link, name, dry_run=True).placed[0].time == at(2)


def test_each_entry_of_a_feed_is_a_publication(learn):
    learned = learn(
        '<rss version="2.0"><channel><item><title>Issue 7</title><link>https://me.example/7</link>'
        "<pubDate>Tue, 05 Mar 2024 00:00:00 GMT</pubDate><description><![CDATA[<p>Ada Quill won."
        f'<p>Tidal Works had <a href="{BOTH}">a guest</a>. <a href="/6">Last week</a>]]>'
        "</description></item><item><title>Issue 6</title></item></channel></rss>",
        "feed.xml",
    )
    assert (learned.publications, pairs(learned)) == (2, ["works 1"])
    [own] = learned.unplaced
    assert (own.url, "own site" in own.cause) == ("https://me.example/6", True)
    assert learned.placed[0].time == MARCH


def test_a_second_run_changes_nothing_and_the_editor_has_the_last_word(learn, workspace):
    workspace.add([Judgment("ada", "1", "neutral", at(20)), Judgment("ada", "3", "neutral")])
    text = f"## Ada Quill\n\n{BOTH} {HERS} {NEITHER} {HERS}"
    outcomes = [each.outcome for each in learn(text, "2024-03-05.md").placed]
    assert outcomes == ["new", "new", "overruled"]
    workspace.judge("ada", "2", "garbage")
    before = workspace.judged()
    for name in ("2024-03-05.md", "undated.md", "2099-01-01.md"):
        assert [each.outcome for each in learn(text, name).placed] == ["known", *["overruled"] * 2]
    assert workspace.judged() == before


def test_an_export_is_learned_back_as_it_was(learn, workspace):
    workspace.judge("works", "1", "useful")
    workspace.judge("ada", "3", "useful")
    for format in ("markdown", "html", "wikitext"):
        export = workspace.publishing.export(format)
        assert pairs(learn(export.content, export.filename, dry_run=True)) == ["ada 3", "works 1"]


def test_the_command_reports_what_it_could_not_place(learn, workspace, tmp_path):
    folder = tmp_path / "site"
    folder.mkdir()
    (folder / "a.md").write_text(f"{HERS}\n\n{BOTH}\n\n{NEITHER}\n\nhttps://b.example/9")
    (folder / "b.md").write_text(f"---\ndraft: true\n---\n{POST}")
    (folder / "c.md").write_bytes(b"caf\xe9")
    with pytest.raises(InputError, match=r"c\.md: .*UTF-8"):
        workspace.publishing.learn(folder / "a.md", folder / "c.md")
    assert workspace.judged() == []
    output = CliRunner().invoke(app, ["learn", str(folder), "--db", str(workspace.path)]).output
    for expected in (
        "4 links in 1 publication: 1 judgment newly made.\n  1  newly cited\n",
        f"cited for\n  {BOTH}  (Ada Quill, Tidal Works)",
        f"names a target\n  {NEITHER}",
        "no kept document has this address\n  https://b.example/9",
        "b.md is a draft",
        "c.md: ",
    ):
        assert expected in output


def test_a_long_report_is_a_summary_that_accounts_for_every_link(learn, workspace, tmp_path):
    others = " ".join(f"https://b.example/{n}" for n in range(12))
    (issue := tmp_path / "a.md").write_text(
        f"---\nurl: https://me.example/7\nsources:\n- link: {POST}\ncover: https://i.test\n---\n"
        f"[She]({HERS}) [won](https://mirror.example/url/{HERS}).\n\n{others} [Up](/) [Me](/7)\n"
        "[Lost][gone] `a[i][j]` [1][2] [x](https://me.us1.list-manage.com/track/click?u=1&id=2)"
    )
    learned = workspace.publishing.learn(issue, dry_run=True)
    assert sum(learned.summary.values()) == learned.links == 19
    assert list(learned.summary.values()) == [2, 1, 12, 1, 1, 1, 1]
    assert learned.summary["newly cited"] == learned.added == 2
    command = ["learn", str(issue), "--dry-run", "--db", str(workspace.path)]
    short, long = (CliRunner().invoke(app, command + more).output for more in ([], ["--details"]))
    assert "12  no kept document" in short and "b.example" not in short
    assert "https://b.example/11" in long and "[gone]" in long


def test_a_site_generators_tags_hide_no_link(workspace, learn, tmp_path):
    files = {
        "_includes/links.md": "{% for x in y %}\n[{{x}}]: {{x}}\n{% endfor %}\n[a]: " + BOTH,
        "_posts/2024-03-05-issue.md": (
            '{% assign site = "https://a.example/" %}\n- Tidal Works had [a guest][a].\n'
            "- Someone [won][b]. {% comment %}Tidal Works [no](https://b.example){% endcomment %}\n"
            f'- {{{{< quote link="{POST}" >}}}}\n\n'
            "{% include links.md %}\n{% include ../secret %}\n[b]: {{site}}2"
        ),
    }
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
        archive.extractall(site := tmp_path / "site")
    from_disk = (site, site / "_posts", site / "_posts/2024-03-05-issue.md")
    for learned in (
        *(workspace.publishing.learn(path, dry_run=True) for path in from_disk),
        learn(packed.getvalue(), "site.zip"),
    ):
        assert (learned.publications, learned.links) == (1, 3)
        assert pairs(learned) == ["ada 2", "flood 4", "works 1"]


def test_an_issue_as_mail(learn):
    letter = EmailMessage()
    letter["From"], letter["Subject"], letter["Date"] = "me@me.example", "Issue 7", MARCH
    letter.set_content(f"Tidal Works had a guest:\n{BOTH}\n\nAda Quill stayed home.")
    as_text = letter.as_bytes()
    letter.add_alternative(f'<p>Tidal Works had <a href="{BOTH}">a guest</a>.' * 3, subtype="html")
    mailbox = b"From me Tue Mar  5 00:00:00 2024\n%s\n" % letter.as_bytes()
    for name, data in (("a.eml", as_text), ("a", letter.as_bytes()), ("a.mbox", mailbox * 2)):
        learned = learn(data, name, dry_run=True)
        assert [(each.target, each.time) for each in learned.placed] == [("works", MARCH)]


def test_prose_cites_for_its_subject_or_for_none(workspace, learn):
    more = " The talks went on through the night, and nobody would say how they had ended." * 4
    aside, late = "https://a.example/aside", "https://f.example/t/553/1"
    workspace.add(
        [
            doc(6, f"{more} Tidal Works was there.", title="Talks", url=aside),
            doc(7, f"The dredging is late.{more}", title="A survey", url=late),
            Target("dredging", "entity", "Dredging", time=at(24 * 30)),
        ]
    )
    cases = {
        f"Pay: the union [wrote]({aside}) about wages.{more} Tidal Works is quiet.": [],
        f"Pay: the union [wrote]({HERS}) about wages.{more}": [],
        f"Pay: Ada Quill's union [wrote]({NEITHER}) about wages.{more}": [],
        f"- **Tidal Works grows:** it does.{more}\n\n  More.\n\n  One [came]({BOTH}).": ["works 1"],
        f"Tidal Works grows: it does.{more} Ada Quill [came]({BOTH}).": ["works 1"],
        f"Dredging: see [a survey](https://f.example/t/silt/553#costs).{more}": ["dredging 7"],
    }
    assert {text: pairs(learn(text, dry_run=True)) for text in cases} == cases


def test_a_link_that_was_skipped_earlier_that_day_is_cited(learn, workspace):
    workspace.add([Judgment("ada", "2", "neutral", MARCH + timedelta(hours=9))])
    assert learn(HERS, "2024-03-04.md", dry_run=True).placed[0].outcome == "overruled"
    assert [learn(HERS, "2024-03-05.md").placed[0].outcome for _ in range(2)] == ["new", "known"]
    workspace.add([Judgment("ada", "2", "neutral", MARCH + timedelta(hours=10))])
    assert learn(HERS, "2024-03-05.md").placed[0].outcome == "overruled"


def test_past_issues_become_editions(learn, workspace):
    log = {2: "https://b.example", 5: f"{HERS} {NEITHER}", 12: "https://b.example", 19: BOTH}
    text = "".join(f"## 2024-03-{day:02}\n\n{links}\n\n" for day, links in log.items())
    assert learn(text, silence=False).editions == 0
    assert learn(f"---\ndate: 2024-03-01\n---\n{BOTH}", "Tidal Works.md").editions == 0
    assert learn(text, dry_run=True).editions == 3
    assert [learn(text).editions for _ in range(2)] == [3, 0]
    assert sorted(each.deadline.day for each in workspace.editions.closed()) == [5, 12, 19]


def test_markup_that_never_closes_is_refused(learn):
    with pytest.raises(InputError, match="never closed"):
        learn("{{a|" * 3000, "page.wiki")


def test_an_old_newsletter_trains_the_ranker(workspace):
    rng = random.Random(1)

    def article(number):
        subject = ["match", "verdict"][number % 2]
        # Without words of its own, each would only repeat what was cited.
        own = ["".join(rng.sample("bcdfghklmnprst", 6)) for _ in range(8)]
        text = " ".join(["Ada Quill", *rng.sample(FILLER, 4), *own, subject, subject])
        title = "Ada Quill" * (subject == "match")
        return doc(number, text, title=title, url=f"{POST}/{number}", time=at(9 * number))

    def subjects(**choice):
        entries = workspace.inbox(since=at(9 * 100), **choice)
        return [entry.document.text.split()[-1] for entry in entries]

    workspace.add([ADA, *map(article, range(120))])
    assert subjects(limit=5) == ["match"] * 5
    letter = "".join(f"## {at(9 * n + 30):%Y-%m-%d}\n\n{POST}/{n}\n" for n in range(1, 90, 2))
    runs = [workspace.publishing.learn_content("letter.md", letter.encode()) for _ in range(2)]
    assert [(run.added, run.passed_over) for run in runs] == [(45, 46), (0, 0)]
    assert subjects(at_least="useful") == ["verdict"] * 10
    workspace.configure(positive="vital")
    assert subjects(limit=10) == ["verdict"] * 10
    assert workspace.status().outcomes_learned == 45 + 46


def test_only_the_days_and_targets_that_were_covered_are_passed_over(workspace):
    days = (1, 2, 50, 97, 98, 120)
    text = "Ada Quill of Tidal Works, on day {}."
    workspace.add(
        [ADA, WORKS, *(doc(n, text.format(n), url=f"{POST}/{n}", time=at(24 * n)) for n in days)]
    )
    letter = "".join(f"# {at(24 * n + 48):%Y-%m-%d}\nAda Quill {POST}/{n}\n" for n in (1, 97))

    def passed_over(**options):
        return workspace.publishing.learn_content("a.md", letter.encode(), **options).passed_over

    assert passed_over(silence=False) == 0
    assert passed_over() == len([2, 98])
