"""Finding things on the desk's pages, in a browser."""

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


def grades(workspace):
    return {each.document.id: each.grade for each in workspace.judged()}
