from datetime import UTC, datetime

import pytest

from citeworthy import AmbiguousError, NotFoundError
from citeworthy.connectors.http.client import Client
from citeworthy.connectors.wiki.mediawiki import Api

LINKING = [f"Harbour report {number}" for number in range(7)]
PAGES = {
    "Ada Quill": {
        "2020-01-01T00:00:00Z": "'''Ada Quill''' is a pilot in [[Port Selm]].",
        "2022-01-01T00:00:00Z": "'''Adaline Marie Quill''' is the mayor of [[Port Selm]].\n"
        "== Boats ==\nShe owns two.",
    },
    "Captain Quill": "#REDIRECT [[Ada Quill]]",
    "Boats of Ada Quill": "#REDIRECT [[Ada Quill#Boats]]",
    "Round": "#REDIRECT [[About]]",
    "About": "#REDIRECT [[Round]]",
    "Port Selm": "'''Port Selm''' is a town. Its mayor is [[Ada Quill]].",
    "Quill": "'''Quill''' may mean:\n* [[Ada Quill]], a mayor\n* [[Quill pen]]\n{{disambiguation}}",
    **dict.fromkeys(LINKING, "The harbour was praised by [[Ada Quill|Mayor Quill]]."),
}


@pytest.fixture(scope="module")
def wiki(mediawiki):
    mediawiki.load(PAGES)
    return mediawiki


@pytest.fixture
def profiles(workspace, wiki):
    workspace.profiles.configure(contact="me@example.org", wikipedia=wiki.api, wikidata=wiki.api)
    return workspace.profiles


def test_a_profile_through_a_redirect(profiles, wiki):
    target = profiles.watch("captain_Quill")
    assert (target.name, target.url) == ("Ada Quill", f"{wiki.url}/index.php/Ada_Quill")
    names = {*target.aliases, *target.variants}
    assert {"Adaline Marie Quill", "Captain Quill", "Mayor Quill"} <= names
    assert "Boats of Ada Quill" not in names
    assert "mayor of Port Selm" in target.description
    assert "Port Selm" in target.relations.mutual


def test_a_profile_as_of_a_date(profiles):
    old = profiles.look_up("Ada Quill", as_of=datetime(2021, 1, 1, tzinfo=UTC)).target
    assert "pilot" in old.description and "Adaline Marie Quill" not in old.aliases
    with pytest.raises(NotFoundError, match="did not exist on 2019"):
        profiles.look_up("Ada Quill", as_of=datetime(2019, 1, 1, tzinfo=UTC))


def test_a_disambiguation_page_offers_its_meanings(profiles):
    with pytest.raises(AmbiguousError) as asked:
        profiles.watch("Quill")
    assert [choice.title for choice in asked.value.choices] == ["Ada Quill", "Quill pen"]


def test_a_list_goes_on_past_what_is_no_article(profiles):
    failures = {}
    titles = ["Boats of Ada Quill", "Round", "Nobody Atall", "a[b", "Port Selm"]
    assert profiles.watch_all(titles, on_failure=failures.__setitem__) == ["port-selm"]
    for index, cause in enumerate(["only a section", "loop", "no article", "cannot be"]):
        assert cause in str(failures[index])


def test_continuation_reaches_every_page(wiki):
    with Client() as client:
        api = Api(client, "the wiki", wiki.api)
        results = list(api.query(titles="Ada Quill", prop="linkshere", lhlimit=3))
    titles = [each.title for result in results for each in result.pages[0].linkshere]
    assert len(results) > 2 and len(titles) == len(set(titles)) and set(LINKING) <= set(titles)
