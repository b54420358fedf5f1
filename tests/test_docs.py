import re
import shlex
import subprocess
import sys

import typer

import citeworthy
from citeworthy.cli import app
from tests.support import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def test_every_command_has_help_and_is_documented():
    page = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    for name, command in commands(typer.main.get_command(app)):
        assert command.help
        assert f"| `{name}" in page


def test_the_readme_commands_cite_a_document(cli, tmp_path):
    (tmp_path / "src").symlink_to(ROOT / "src")
    lines = "".join(blocks("README.md", "sh")).splitlines()
    *_, inbox, _, export = (
        cli(*shlex.split(line)[1:]).stdout for line in lines if line.startswith("citeworthy ")
    )
    assert "named in the headline" in " ".join(inbox.split())
    assert "{{cite news" in export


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


def test_the_python_example_runs(tmp_path):
    [example] = blocks("docs/python.md", "python")
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    assert "named in the headline" in printed


def test_the_format_examples_import(workspace, tmp_path):
    for language in ("json", "csv"):
        (tmp_path / language).write_text(blocks("docs/formats.md", language)[0])
    report = workspace.import_files(tmp_path / "json", tmp_path / "csv")
    assert report == citeworthy.Imported(targets=1, documents=1)


def test_the_feature_page_is_current():
    printed = subprocess.check_output([sys.executable, ROOT / "scripts/feature_page.py"], text=True)
    assert printed == (ROOT / "docs/features.md").read_text("utf-8"), "run make docs"
