"""Two editors at one desk, each in their own browser."""

import pytest
from playwright.sync_api import expect

from tests.support.desks import serving
from tests.support.screens import FLAWS, button, entry, follow, grades, listed, until
from tests.support.streams import ADA, doc

PASSWORD = "tide and time"


@pytest.fixture
def url(workspace, quick_hashes):
    workspace.add([ADA, *(doc(n, f"Ada Quill spoke {n}") for n in range(4))])
    for name in ("Ann", "Bea"):
        workspace.editors.add(name, PASSWORD)
    with serving(workspace.path, is_demo=True) as url:
        yield url


def sign_in(page, address, name):
    page.goto(address)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page


def standing(workspace):
    return {each.document.id: (each.grade, each.editor) for each in workspace.judged()}


def test_nobody_overrules_or_undoes_a_colleague_unawares(page, other_page, url, workspace):
    ann, bea = sign_in(page, url, "Ann"), sign_in(other_page, url, "Bea")
    x, y = listed(ann)[:2]
    # Bea's list is to be an older one.
    bea.route("**/api/judgments/changes?*", lambda route: route.abort())
    ann.keyboard.type("cc")
    by_ann = dict.fromkeys((x, y), ("vital", "Ann"))
    until(ann, lambda: standing(workspace) == by_ann)

    bea.keyboard.press("c")
    expect(bea.get_by_role("dialog")).to_contain_text("Cited by Ann")
    button(bea, "Cite it too").click()
    until(bea, lambda: standing(workspace)[x] == ("vital", "Bea"))
    button(bea, "Undo").click()
    expect(bea.get_by_role("status")).to_have_text("Undone. It stands as cited by Ann.")
    assert standing(workspace) == by_ann and x not in listed(bea)

    button(entry(bea, y), "Skip").click()
    expect(button(bea, "Skip it instead")).to_be_visible()
    bea.keyboard.type("sw ")
    expect(bea.get_by_role("status")).to_have_text("It stands as cited by Ann.")
    assert standing(workspace) == by_ann

    bea.goto(url + "cited")
    expect(bea.locator(".judged .actions").first).to_contain_text("Cited by Ann")
    bea.locator(".judged summary").first.click()
    expect(button(bea, "Take the judgment back")).to_have_count(0)
    button(bea, "Change to Useful").click()
    expect(bea.locator(".judged .actions").first).to_contain_text("Useful by Bea")


def test_open_lists_follow_the_others_work(page, url, workspace):
    bea = sign_in(page, url, "Bea")
    bea.mouse.move(0, 0)
    first, second, *rest = listed(bea)
    judgments = [workspace.judge("ada", each, "vital", editor="Ann") for each in (first, second)]
    until(bea, lambda: listed(bea) == [first, *rest])
    expect(bea.locator(".current .meanwhile")).to_have_text("Cited by Ann")
    expect(bea.locator('[data-count=""]')).to_have_text("2")
    for each in judgments:
        workspace.undo(id=each.id, editor="Ann")
    until(bea, lambda: listed(bea) == [first, *rest, second])
    expect(bea.locator(".meanwhile")).to_have_count(0)

    bea.goto(url + "cited")
    workspace.judge("ada", first, "useful", editor="Ann")
    until(bea, lambda: "Useful by Ann" in bea.locator("main").inner_text())


def test_a_second_tab_asks_too(page, workspace):
    workspace.add([ADA, doc(1, "Ada Quill")])
    with serving(workspace.path, is_demo=True) as url:
        page.goto(url)
        page.request.post(
            url + "api/judgments", data={"target": "ada", "document": "1", "grade": "vital"}
        )
        page.keyboard.press("s")
        expect(page.get_by_role("dialog")).to_contain_text("Cited, ")
        button(page, "Skip it instead").click()
        until(page, lambda: grades(workspace) == {"1": "neutral"})


def test_notes_show_their_authors_and_none_is_typed_over(page, url, workspace):
    workspace.editions.keep("1")
    bea = sign_in(page, url + "edition", "Bea")
    workspace.editions.edit("1", note="Ann's words.", editor="Ann")
    bea.get_by_label("Your note").fill("Bea's words.")
    expect(bea.get_by_role("alert")).to_contain_text("Ann's words.")
    assert workspace.editions.draft().items[0].note == "Ann's words."
    button(bea, "Keep both").click()
    expect(bea.get_by_text("Note by Ann, Bea")).to_be_visible()
    bea.keyboard.type(" More.")
    both = "Ann's words.\n\nBea's words. More."
    until(bea, lambda: workspace.editions.draft().items[0].note == both)
    bea.reload()
    expect(bea.get_by_text("Note by Ann, Bea")).to_be_visible()
    assert "Note by" not in workspace.editions.export().content.decode()


def test_the_draft_follows_a_colleague_and_a_dropped_item_traps_nobody(page, url, workspace):
    workspace.editions.keep("1")
    with page.expect_response(lambda response: "/api/edition" in response.url):
        bea = sign_in(page, url + "edition", "Bea")
    bea.mouse.move(0, 0)
    workspace.editions.configure(title="Ann's title")
    until(bea, lambda: bea.get_by_label("Title").input_value() == "Ann's title")

    bea.get_by_label("Your note").focus()
    workspace.editions.drop("1")
    bea.keyboard.insert_text("Too late.")
    expect(bea.get_by_role("alert")).to_contain_text("has left the draft")
    expect(bea.get_by_label("Your note")).to_have_value("Too late.")
    follow(bea, "Past editions")


def test_tokens_signing_out_and_an_ended_session(page, url, workspace):
    page.set_viewport_size({"width": 340, "height": 700})
    follow(sign_in(page, url, "ann"), "Ann")
    page.get_by_label("What it is for").fill("wiki bot")
    button(page, "Make a token").click()
    secret = page.get_by_label("Copy the token now").input_value()
    assert workspace.editors.name_of_token(secret) == "Ann"
    assert not any(page.evaluate(FLAWS).values())
    button(page, "Revoke wiki bot").click()
    until(page, lambda: not workspace.editors.tokens())
    button(page, "Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()

    sign_in(page, url, "Ann")
    workspace.editors.set_password("Ann", "another password")
    page.keyboard.press("c")
    expect(page.get_by_role("status")).to_contain_text("are signed out")
    until(page, lambda: len(listed(page)) == 4)
    assert grades(workspace) == {}
