"""Write the pages under docs/reference from the code: python scripts/reference_pages.py"""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, get_args, get_origin

import msgspec
import typer

import citeworthy
from citeworthy.cli import app
from citeworthy.ranking.features import FEATURES

FOLDER = Path(__file__).parents[1] / "docs" / "reference"

COMMANDS = """\
# Commands

`make docs` writes this page from `citeworthy COMMAND --help`.

Results go to standard output; progress and problems go to standard error. The exit status is 1
after a failure or any bad line, and 2 for wrong usage. Each command that uses a
[workspace](../concepts.md#the-workspace) takes `--db FILE`. A `TARGET` is an id, a name or an
alias."""

PYTHON = """\
# Python reference

`make docs` writes this page from the docstrings. The [guide](../python.md) has an example. In a
signature, `…` stands for a default that is a function or a record."""

FEATURE_NOTES = """\
# Features

`make docs` writes this page from the declarations in `src/citeworthy/ranking/features/`.

A *label* is a judgment, or silence where that counts as a miss. A candidate's *sort* is a
guessed name, a reply, or an opening post or article. A feature that does not apply is missing.

*Trend* is the only direction in which the ranker may use a feature. *Learned* features rest on
labels, and the inbox works them out afresh. The shipped model uses only *portable* ones."""

_PLACEHOLDERS = {"str": "TEXT", "int": "N", "float": "NUMBER", "path": "PATH"}

SUBJECTS = {
    "document": "The document",
    "vocabulary": "Its words",
    "mentions": "How it names the target",
    "target": "The target",
    "similarity": "How it resembles an entity",
    "topics": "How it matches a topic",
    "author": "Author and source",
    "thread": "The thread",
    "story_posts": "A story's post",
    "story_authors": "Its author",
    "timing": "Time",
}


def pages() -> dict[str, str]:
    """Each page's text, by its file's name."""
    parts = {
        "commands.md": [COMMANDS, *commands(typer.main.get_command(app))],
        "python.md": [PYTHON, *python()],
        "features.md": [FEATURE_NOTES, *features()],
    }
    return {name: "\n\n".join(paragraphs) + "\n" for name, paragraphs in parts.items()}


def commands(group: Any, prefix: str = "") -> Iterator[str]:
    for name, command in group.commands.items():
        if command.hidden:
            continue
        is_group = hasattr(command, "commands")
        if not is_group or command.invoke_without_command:
            yield from _command(prefix + name, command)
        if is_group:
            yield from commands(command, f"{prefix}{name} ")


def _command(name: str, command: Any) -> Iterator[str]:
    context = command.make_context(name, [], resilient_parsing=True)
    usage = ["citeworthy", name, *command.collect_usage_pieces(context)]
    records = [each.get_help_record(context) for each in command.params if each.name != "db"]
    yield f"## {name}"
    yield "`" + re.sub("[{}]", "", " ".join(usage)) + "`"
    yield re.sub(r"(?m)^(Examples?): (.*)", r"\1: `\2`", inspect.cleandoc(command.help))
    if rows := [(f"`{_spelling(spelt)}`", meaning) for spelt, meaning in filter(None, records)]:
        yield _table(("Parameter", "Meaning"), rows)


def _spelling(spelt: str) -> str:
    """A parameter with a plain word in place of its Python type, which an argument does without."""

    def plain(found: re.Match[str]) -> str:
        return f" {_PLACEHOLDERS[found[1].lower()]}" if spelt.startswith("-") else ""

    return re.sub(r"(?i) <(?:list\[)?(str|int|float|path)(?: range|\])?>", plain, spelt)


def python() -> Iterator[str]:
    with TemporaryDirectory() as scratch, citeworthy.Workspace(Path(scratch, "w.db")) as workspace:
        yield from _facade("workspace", workspace)
    exported = {name: getattr(citeworthy, name) for name in citeworthy.__all__}
    classes = {name: each for name, each in exported.items() if inspect.isclass(each)}
    yield "## Functions"
    yield from (_call(name, each) for name, each in exported.items() if inspect.isfunction(each))
    yield "## Classes"
    for name, each in classes.items():
        if each is not citeworthy.Workspace and not issubclass(each, Exception):
            yield _call(name, each)
            yield from (_call(f"{name}.{method}", its) for method, its in _methods(each))
    yield "## Errors"
    errors = [(name, each) for name, each in classes.items() if issubclass(each, Exception)]
    rows = [(f"`{name}`", f"`{each.__base__.__name__}`", _prose(each)) for name, each in errors]
    yield _table(("Error", "Is a", "Meaning"), rows)
    yield "## Choices"
    literals = [(name, each) for name, each in exported.items() if get_origin(each) is Literal]
    rows = [(f"`{name}`", ", ".join(f"`{v}`" for v in get_args(each))) for name, each in literals]
    yield _table(("Type", "Values"), rows)


def _facade(path: str, facade: object) -> Iterator[str]:
    yield f"## {path}"
    yield _prose(type(facade))
    yield from (_call(name, method) for name, method in _methods(type(facade)))
    for name, part in vars(facade).items():
        if not name.startswith("_") and type(part).__module__.startswith("citeworthy.workspace"):
            yield from _facade(f"{path}.{name}", part)


def _methods(kind: type) -> list[tuple[str, Any]]:
    members = vars(kind).items()
    return [(n, each) for n, each in members if inspect.isfunction(each) and not n.startswith("_")]


def _call(name: str, callable_: Any) -> str:
    if inspect.isclass(callable_) and issubclass(callable_, msgspec.Struct):
        return f"- `{name}({', '.join(callable_.__struct_fields__)})`: {_prose(callable_)}"
    signature = inspect.signature(callable_)
    parameters = [
        each.replace(annotation=each.empty, default=_plain(each.default))
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    shown = str(inspect.Signature(parameters)).replace("=Ellipsis", "=…")
    if inspect.isfunction(callable_) and signature.return_annotation is not None:
        result = inspect.formatannotation(signature.return_annotation)
        result = re.sub(r"(\w+\.)+(?=\w)|^'|'$|~", "", result)
        shown += " -> " + re.sub(r"^Optional\[(.*)\]$", r"\1 | None", result)
    return f"- `{name}{shown}`: {_prose(callable_)}"


def _plain(default: object) -> object:
    is_plain = default is None or isinstance(default, str | int | float | tuple)
    return default if is_plain or default is inspect.Parameter.empty else ...


def _prose(thing: Any) -> str:
    return " ".join(thing.__doc__.split())


def features() -> Iterator[str]:
    for subject in sorted({feature.subject for feature in FEATURES}, key=list(SUBJECTS).index):
        rows = [
            (
                f"`{feature.name}`",
                feature.meaning,
                {1: "helps", 0: "", -1: "hurts"}[feature.trend],
                "learned" * feature.learned + "portable" * feature.portable,
            )
            for feature in FEATURES
            if feature.subject == subject
        ]
        yield f"## {SUBJECTS[subject]}"
        yield _table(("Feature", "Meaning", "Trend", "Notes"), rows)


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    head, *lines = (" | ".join(c.replace("|", r"\|") for c in row) for row in (header, *rows))
    return "\n".join([f"| {head} |", "|" + "---|" * len(header), *(f"| {x} |" for x in lines)])


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, "utf-8")
