"""Profiles from a dump and from the APIs. Every service is a stand-in on loopback."""

import bz2
import gzip
import tracemalloc
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeworthy import InputError, NotFoundError
from citeworthy.formats.wiki.names import Sightings, choose_names
from citeworthy.formats.wiki.wikitext import Markup
from citeworthy.model.errors import NetworkError
from citeworthy.model.profiles import AmbiguousError, Choice, ContactNeededError
from citeworthy.model.records import Relations
from tests.support.servers import Answer, Server
from tests.support.wiki import ADA, PAGES, dump, serve_wiki

IN_2012 = datetime(2012, 1, 1, tzinfo=UTC)


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def wiki(server, workspace):
    return serve_wiki(server, workspace)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="dump.xml"):
        (tmp_path / name).write_bytes(content)
        return [tmp_path / name]

    return save


@pytest.fixture(params=["dump", "api"])
def source(request, wiki, saved):
    return {"dumps": saved(bz2.compress(dump()))} if request.param == "dump" else {}


def test_a_profile_has_names_relations_and_text(workspace, source):
    ada = workspace.profiles.look_up("Ada Lovelace", **source).target
    assert (ada.id, ada.name) == ("ada-lovelace", "Ada Lovelace")
    assert {"Augusta Ada King", "Ada Byron"} <= set(ada.aliases)
    assert {"Enchantress of Numbers", "Byron", "Lovelace"} <= set(ada.variants)
    assert set(ada.aliases + ada.variants) - {"AAL"} == {
        *("Augusta Ada King", "Ada Byron", "Countess of Lovelace"),
        *("Enchantress of Numbers", "Byron", "Lovelace"),
    }
    assert ada.relations == Relations(
        incoming=("Lord Byron",),
        outgoing=("Analytical Engine", "London"),
        mutual=("Charles Babbage",),
    )
    assert ada.reference == (
        "Augusta Ada King (born Byron), known as Ada Lovelace, wrote on the engine of Babbage."
        "\n\nLife\n\nShe lived in London, a Later Bold city."
    )
    assert ada.description == "English mathematician"
    assert ada.url == "https://en.wikipedia.org/wiki/Ada_Lovelace"
    assert workspace.targets() == []


@pytest.mark.parametrize(
    "typed",
    ["ada lovelace", " Ada_Byron ", "https://en.m.wikipedia.org/wiki/Ada%20Lovelace#Life"],
)
def test_an_article_is_found_as_editors_type_it(workspace, source, typed):
    assert workspace.profiles.look_up(typed, **source).origin.title == "Ada Lovelace"


def test_a_past_profile_holds_nothing_from_later(workspace, source):
    ada = workspace.profiles.look_up("Ada Lovelace", as_of=IN_2012, **source).target
    assert ada.reference == "Ada Lovelace knew Charles Babbage."
    assert ada.relations == Relations(mutual=("Charles Babbage",))
    assert {"Countess of Lovelace", "Lovelace", "AAL"}.isdisjoint(ada.aliases + ada.variants)
    with pytest.raises(NotFoundError, match="2001-01-01"):
        workspace.profiles.look_up("London", as_of=IN_2012.replace(year=2001), **source)


def test_an_ambiguous_name_carries_the_choices(workspace, source):
    with pytest.raises(AmbiguousError, match="several meanings") as raised:
        workspace.profiles.look_up("Mercury", **source)
    planet, element = raised.value.choices
    assert planet == Choice("Mercury (planet)", "the nearest to the Sun")
    found = workspace.profiles.look_up(element.title, **source).target
    assert (found.id, found.name) == ("mercury-element", "Mercury")


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("Nobody", NotFoundError, "no article 'Nobody'"),
        ("Dangling", NotFoundError, "'Nowhere'"),
        ("Chicken", InputError, "loop"),
        ("Note G", AmbiguousError, "only a section"),
        ("London|Egg", InputError, "cannot be the title"),
        ("https://example.org/wiki/London", InputError, "not the address of an article"),
    ],
)
def test_a_name_with_no_article_is_explained(workspace, source, name, error, message):
    with pytest.raises(error, match=message):
        workspace.profiles.look_up(name, **source)


def test_many_are_watched_in_one_go_and_again(workspace, source):
    names, failed = ["London", "Mercury", "Ada Byron", "Ada Lovelace", "Nobody"], {}
    for _ in range(2):
        ids = workspace.profiles.watch_all(names, on_failure=failed.__setitem__, **source)
        assert ids == ["london", "ada-lovelace"]
    assert sorted(failed) == [1, 4]
    assert len(workspace.targets()) == 2


def test_a_dump_is_read_twice_however_many_entities(workspace, saved):
    pages = []
    names = ["London", "Ada Byron", "Byron"]
    options = {"on_failure": None, "on_progress": pages.append}
    workspace.profiles.watch_all(names, dumps=saved(dump()), **options)
    assert sum(pages) == 2 * len(PAGES)


def test_a_dump_may_come_in_parts(workspace, saved):
    items = [*PAGES.items()]
    parts = saved(dump(dict(items[:2])), "1.xml") + saved(dump(dict(items[2:])), "2.xml")
    whole = workspace.profiles.look_up("Ada Lovelace", dumps=saved(dump()))
    assert workspace.profiles.look_up("Ada Lovelace", dumps=parts) == whole


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 0)])
def test_a_cut_off_dump_yields_the_pages_before_the_break(workspace, saved, pack):
    packed, problems = pack(dump()), []
    dumps = saved(packed[: packed.index(b"never built")])
    ada = workspace.profiles.look_up("Ada Lovelace", dumps=dumps, on_problem=problems.append)
    assert "Lord Byron" in ada.target.relations.incoming
    [problem] = problems
    assert "after 3 pages, the file is cut off" in problem.cause
    with pytest.raises(InputError, match="cut off"):
        workspace.profiles.look_up("Ada Lovelace", dumps=dumps)


@pytest.mark.parametrize("content", [b"", b"name\nAda\n", b"<rss><page/></rss>", b"BZh9junk"])
def test_another_file_is_no_dump(workspace, saved, content):
    with pytest.raises(InputError, match="no pages of a MediaWiki XML dump"):
        workspace.profiles.look_up("Ada", dumps=saved(content))


def test_memory_and_profile_stay_bounded_as_a_dump_grows(workspace, saved):
    def peak(size):
        fans = {f"Fan {n}": f"[[Hub|Hub Name{n}]] {'word ' * 300}" for n in range(size)}
        links = " ".join(f"[[Place {n}]] {'word ' * 50}" for n in range(150))
        dumps = saved(dump({"Hub": f"'''Hub''' {links}", **fans}))
        tracemalloc.start()
        hub = workspace.profiles.look_up("Hub", dumps=dumps).target
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert (len(hub.relations.incoming), len(hub.relations.outgoing)) == (100, 100)
        assert len(hub.reference) == 30_000
        return most

    assert peak(300) + 300_000 > peak(1_000)


def test_another_edition_has_its_own_words(workspace, server, saved):
    pages = {
        "Köln": "[[Datei:Dom|Der '''Dom''']]\n'''Köln''' liegt am [[Rhein]]. [[Kategorie:Stadt]]",
        "Coeln": "#WEITERLEITUNG [[Köln]]",
        "Bonn": "Nahe der [[Coeln|Stadt]], siehe [[Köln|hier]] und [[Köln|Hier]].",
    }
    dumps = saved(dump(pages, "de", ["Datei", "Kategorie"]))
    built = workspace.profiles.look_up("koln", dumps=dumps)
    assert (built.origin.language, built.target.variants) == ("de", ("Coeln",))
    assert built.target.relations == Relations(incoming=("Bonn",), outgoing=("Rhein",))
    serve_wiki(server, workspace, pages, "de")
    assert workspace.profiles.watch("https://de.wikipedia.org/wiki/K%C3%B6ln").name == "Köln"
    assert workspace.profiles.refresh("Köln").url.startswith("https://de.")
    with pytest.raises(InputError, match="not the code"):
        workspace.profiles.look_up("Köln", language="example.org/")


def test_wikidata_names_come_from_mul_too_and_short_ones_are_weak(workspace, wiki):
    ada = workspace.profiles.watch("Ada Lovelace")
    assert "AAL" in ada.variants
    assert "Countess of Lovelace" in ada.aliases


def test_no_request_goes_out_without_a_contact(workspace, wiki, server):
    workspace.profiles.configure(contact="")
    with pytest.raises(ContactNeededError):
        workspace.profiles.watch("London")
    with pytest.raises(InputError, match="email or web address"):
        workspace.profiles.configure(contact="me@example.org\r\nCookie: 1")
    assert server.requests == []
    workspace.profiles.configure(contact="me@example.org")
    workspace.profiles.watch("Ada Lovelace")
    assert all(r.headers["User-Agent"].endswith(" (me@example.org)") for r in server.requests)


LAGGING = {"error": {"code": "maxlag", "info": "Waiting for a database server"}}


@pytest.mark.parametrize("path", ["/en/api.php", "/wikidata"])
@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Answer(status=429, headers={"Retry-After": "120"}), "try again in 120 seconds"),
        (Answer(status=429), "limiting the rate"),
        (Answer(LAGGING, headers={"Retry-After": "0"}), "limiting the rate"),
        (Answer(status=500), "500"),
        (Answer("<html>Down for repairs</html>"), "did not send the JSON"),
    ],
)
def test_a_failing_service_leaves_no_target(workspace, wiki, server, path, answer, message):
    server[path] = answer
    with pytest.raises(NetworkError, match=message):
        workspace.profiles.watch("Ada Lovelace")
    assert workspace.targets() == []
    assert len(server.asked(path)) <= 3


def test_a_short_rate_limit_is_waited_out(workspace, wiki, server):
    server["/en/api.php"] = Answer(status=429, headers={"Retry-After": "0"}), wiki.answer
    assert workspace.profiles.watch("London").name == "London"


def test_a_refresh_keeps_all_that_the_editor_did(workspace, wiki):
    profiles = workspace.profiles
    profiles.watch("Ada Lovelace", aliases=["Lady King"], id="ada")
    profiles.ban("ada", "byron")
    profiles.add_variant("ada", "Bride of Science")
    workspace.edit("ada", remove_aliases=["Ada Byron"], description="Mine")
    wiki.pages["Ada Lovelace"] = ADA.replace("Augusta Ada King", "Augusta Ada Noel")
    for _ in range(2):
        ada = profiles.refresh("ada")
        assert set(ada.aliases) == {"Lady King", "Augusta Ada Noel", "Countess of Lovelace"}
        assert "Bride of Science" in ada.variants
        assert "Byron" not in profiles.show("ada").names
        assert (ada.banned, ada.description) == (("byron",), "Mine")
    assert "Byron" in profiles.unban("ada", "BYRON").variants


def test_a_watched_target_is_not_replaced_but_can_get_a_profile(workspace, wiki):
    plain = workspace.watch("Ada Lovelace", aliases=["Lady King"])
    with pytest.raises(InputError, match="already watched"):
        workspace.profiles.watch("Ada Lovelace")
    assert workspace.targets() == [plain]
    assert {"Lady King", "Ada Byron"} <= set(workspace.profiles.refresh("Lady King").aliases)
    workspace.unwatch("Ada Lovelace")
    workspace.watch("Ada Lovelace", description="A racehorse")
    assert workspace.profiles.show("Ada Lovelace").origin is None


@pytest.mark.parametrize(
    "anchor",
    ["here", "Here", "he", "He", "His Wife", "this article", "the scientist", "1984", "[1]", "他"],
)
def test_junk_anchors_never_become_names(anchor):
    seen = Sightings("He Jiankui", bold=["He Jiankui"])
    seen.anchors[anchor] = 500
    assert choose_names(seen) == ([], [])


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*"[]{}|<>=:#*'\n aB", "[[", "]]", "'''", "{{", "}}", "<ref>"])))
def test_any_wikitext_can_be_read(pieces):
    article = Markup().article("".join(pieces))
    assert "'''" not in article.text
    assert all(article.links)


def test_a_real_dump_that_is_cut_off(workspace, shared):
    problems = []
    dumps = [shared / "formats/wikipedia/truncated-2022.xml.bz2"]
    built = workspace.profiles.look_up("AynRand", dumps=dumps, on_problem=problems.append)
    assert "Alisa Zinovyevna Rosenbaum" in built.target.aliases
    assert "Aristotle" in built.target.relations.mutual
    assert "after 251 pages" in problems[0].cause


def test_lag_does_not_end_a_list_of_profiles(workspace, wiki, server, monkeypatch):
    monkeypatch.setattr("citeworthy.connectors.wiki.mediawiki._UNPACED_REQUESTS", 0)
    monkeypatch.setattr("citeworthy.connectors.wiki.mediawiki._PAUSE", 0)
    server["/en/api.php"] = *[Answer(LAGGING, headers={"Retry-After": "0"})] * 10, wiki.answer
    assert len(workspace.profiles.watch_all(["Ada Lovelace", "London"], on_failure=print)) == 2
    sent = {(request.path, "maxlag" in request.query) for request in server.requests}
    assert sent == {("/en/api.php", True), ("/wikidata", False)}
