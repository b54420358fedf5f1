"""Finding things on the desk's pages, in a browser."""

from tests.support.servers import wait_until

FLAWS = """({
  markup: document.querySelectorAll("img, body script, [href^=javascript], [href^=data]").length,
  unnamed: [...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
    .filter(field => !field.labels.length && !field.ariaLabel).length,
  overflow: document.documentElement.scrollWidth > innerWidth,
})"""


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def entry(page, document):
    return page.locator(f'.entry[data-document="{document}"]')


def follow(within, name):
    """Click a link, and wait for the next page's scripts: a click before them does nothing."""
    link = within.get_by_role("link", name=name)
    with link.page.expect_navigation():
        link.click()


def grades(workspace):
    return {each.document.id: each.grade for each in workspace.judged()}


def listed(page):
    return page.locator(".entry").evaluate_all("all => all.map(each => each.dataset.document)")


def until(page, condition):
    """Wait while the page's requests go on, having it look for news sooner than it would."""

    def holds():
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        return condition() or page.wait_for_timeout(50)

    wait_until(holds)
