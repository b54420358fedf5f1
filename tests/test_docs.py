import re
import runpy
import shlex

import typer

import citeworthy
from citeworthy.cli import app
from tests.support import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def test_every_command_has_help_whose_examples_it_takes():
    for name, command in commands(typer.main.get_command(app)):
        for example in re.findall(r"Example: (.*)", command.help):
            assert example.startswith(f"citeworthy {name}")
            command.make_context(name, shlex.split(example.removeprefix(f"citeworthy {name}")))


def test_links_between_pages_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]:
        prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text("utf-8"))
        for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            linked = page.parent / path if path else page
            assert linked.exists(), f"{page.name}: {path}"
            if heading:
                titles = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8").lower())
                anchors = {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}
                assert heading in anchors, f"{page.name}: {path}#{heading}"


def test_the_format_examples_import(workspace, tmp_path):
    for language in ("json", "csv"):
        (tmp_path / language).write_text(blocks("docs/formats.md", language)[0])
    report = workspace.import_files(tmp_path / "json", tmp_path / "csv")
    assert report == citeworthy.Imported(targets=1, documents=1)


def test_the_reference_is_current():
    pages = runpy.run_path(ROOT / "scripts/reference_pages.py")["pages"]()
    for name, text in pages.items():
        assert text == (ROOT / "docs/reference" / name).read_text("utf-8"), "run make docs"
