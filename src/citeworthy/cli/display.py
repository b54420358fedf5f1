"""The inbox, laid out for reading."""

from collections.abc import Sequence
from shlex import quote

from rich.console import Console
from rich.text import Text

from citeworthy import Entry
from citeworthy.cli.terminal import plain
from citeworthy.model.records import author_of
from citeworthy.text.passages import opening

_GRADE_STYLES = {"garbage": "dim", "neutral": "", "useful": "green", "vital": "bold green"}
_HEADLINE_LENGTH = 120
_INDENT = " " * 5


def show_inbox(entries: Sequence[Entry]) -> None:
    """Each entry as a headline, the passage, the reasons, and the ids needed to judge it."""
    console = Console(highlight=False)
    for entry in entries:
        document, passage = entry.document, entry.passage
        headline = document.title or opening(document.text, 60) or document.url or document.id
        console.print(
            Text.assemble(
                (f"{entry.score:4.0%} {entry.grade:<8}", _GRADE_STYLES[entry.grade]),
                (plain(opening(headline, _HEADLINE_LENGTH)), "bold"),
            )
        )
        facts = [
            entry.target.name,
            document.source,
            author_of(document),
            f"{document.time:%Y-%m-%d}",
        ]
        if entry.copies:
            facts.append(f"also in {len(entry.copies)} more")
        lines = [Text(plain(" · ".join(filter(None, facts))), "dim")]
        if str(passage):
            match = (plain(passage.match), "bold underline")
            lines.append(Text.assemble(plain(passage.before), match, plain(passage.after)))
        for sign, style, helps in (("+", "green", True), ("-", "red", False)):
            if texts := [r.text for r in entry.reasons if (r.weight > 0) == helps]:
                lines.append(Text(f"{sign} {'; '.join(texts)}", style))
        for line in lines:
            for part in line.wrap(console, max(20, console.width - len(_INDENT))):
                part.rstrip()
                console.print(Text(_INDENT) + part)
        # Never wrapped, so that they can be copied.
        ids = f"target {quote(entry.target.id)}, document {quote(document.id)}"
        for unbroken in filter(None, (document.url, ids)):
            console.print(Text(_INDENT + plain(unbroken), "dim"), soft_wrap=True)
        console.print()
