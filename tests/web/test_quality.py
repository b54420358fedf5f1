"""The figures and charts on an old archive that a live source has joined, in Chromium."""

from playwright.sync_api import expect

from citeworthy import Judgment
from citeworthy.store.passed_over import PassedOver
from tests.support.desks import serving
from tests.support.streams import ADA, at, doc


def sum_of_column(page, place):
    """From the table under the chart."""
    return sum(map(int, page.locator(f".numbers td:nth-of-type({place})").all_text_contents()))


def test_the_figures_count_every_judgment_and_nothing_else(page, workspace):
    def old(number, text, **fields):
        return doc(number, text, time=at(24 * (number - 37 * 365)), **fields)

    named = [
        old(n, f"Ada Quill said that Ada Quill sails {n}", title="Ada Quill") for n in range(75)
    ]
    workspace.add([ADA, *named, old(75, "The pilot retires"), doc(76, "Today's weather")])
    suggested = [
        each.document for each in workspace.assessments() if each.grade in ("useful", "vital")
    ]
    assert len(suggested) == 75
    workspace.add([Judgment("ada", str(n), "vital" if n < 9 else "neutral") for n in range(69)])
    workspace.judge("ada", "75", "vital")
    PassedOver(workspace._store.database.connection).add([(str(n), "ada", 0) for n in (70, 71)])
    workspace.desk.refresh()
    assert sum(each.judged for each in workspace.desk.yields()) == 69

    with serving(workspace.path) as url:
        page.goto(f"{url.rstrip('/')}/quality")
        expect(page.locator("#accepted small")).to_have_text(
            ["9 of 69", "2 more were passed over without a judgment"]
        )
        expect(page.locator("#found small")).to_have_text(["9 of 10", "1 was never a candidate"])
        expect(page.locator("#agreed small")).to_have_text("9 of 70")
        assert sum_of_column(page, 3) == 2
        page.goto(f"{url.rstrip('/')}/target?id=ada")
        assert (sum_of_column(page, 1), sum_of_column(page, 2)) == (9, 66)
        expect(page.locator(".plot rect.good").first).to_be_visible()
        expect(page.locator(".dates")).to_contain_text("1987")
