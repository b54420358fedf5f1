"""The inbox, laid out for reading."""

from collections.abc import Iterator, Mapping, Sequence
from shlex import quote

from rich.console import Console
from rich.text import Text

from citeworthy import Entry
from citeworthy.cli.terminal import plain
from citeworthy.model.records import author_of
from citeworthy.model.results import ADVICE
from citeworthy.text.passages import opening

_GRADE_STYLES = {"garbage": "dim", "neutral": "", "useful": "green", "vital": "bold green"}
_HEADLINE_LENGTH = 120
_INDENT = " " * 4


def show_inbox(entries: Sequence[Entry], labels: Mapping[str, str]) -> None:
    """Each entry as a headline, the passage, the reasons, and the ids needed to judge it."""
    console = Console(highlight=False)
    for entry in entries:
        document, passage = entry.document, entry.passage
        headline = document.title or opening(document.text, 60) or document.url or document.id
        advice = ADVICE[entry.grade]
        console.print(
            Text.assemble(
                (advice and f"{advice.capitalize()}: ", _GRADE_STYLES[entry.grade]),
                (plain(opening(headline, _HEADLINE_LENGTH)), "bold"),
            )
        )
        names = (labels.get(t.id, t.name) for t in (entry.target, *entry.other_targets[:3]))
        facts = [
            # A thread is named like its posts.
            ", ".join(name for name in names if name != headline),
            document.source,
            author_of(document),
            f"{document.time:%Y-%m-%d}",
        ]
        if entry.copies:
            facts.append(f"also in {len(entry.copies)} more")
        facts.append(f"{entry.score:.0%} chance that you cite it")
        lines = [Text(plain(" · ".join(filter(None, facts))), "dim")]
        if str(passage):
            match = (plain(passage.match), "bold underline")
            lines.append(Text.assemble(plain(passage.before), match, plain(passage.after)))
        lines += (Text(plain(line)) for line in _page_lines(entry))
        signs, reasons = [("+", "green", True), ("-", "red", False)], entry.reasons_beside_passage
        for sign, style, helps in signs[::-1] if reasons and reasons[0].weight < 0 else signs:
            if texts := [r.text for r in reasons if (r.weight > 0) == helps]:
                lines.append(Text(plain(f"{sign} {'; '.join(texts)}"), style))
        for line in lines:
            for part in line.wrap(console, max(20, console.width - len(_INDENT))):
                part.rstrip()
                console.print(Text(_INDENT) + part)
        # Never wrapped, so that they can be copied.
        ids = f"target {quote(entry.target.id)}, document {quote(document.id)}"
        verdict = ""
        if (rated := entry.verdict) and rated.link:
            is_said = any(reason.text == str(rated) for reason in reasons)
            verdict = f"{'why' if is_said else rated}: {rated.link}"
        instead = f"cite instead: {entry.instead.url}" if entry.instead else ""
        for unbroken in filter(None, (document.url, verdict, instead, ids)):
            console.print(Text(_INDENT + plain(unbroken), "dim"), soft_wrap=True)
        console.print()


def _page_lines(entry: Entry) -> Iterator[str]:
    """How the passage stands to the page, and any sentence there that the document supports."""
    if not (comparison := entry.comparison) or not comparison.findings:
        return
    first, is_page = comparison.findings[0], comparison.against == "page"
    if first.mark != "new":
        yield f"{'Your page' if is_page else 'You cited'}: “{first.page_sentence}”"
    elif comparison.standing == "adds" and first.section:
        yield f"New, for the section {first.section}."
    elif comparison.standing == "adds" and is_page:
        yield "New to your page."
    for finding in comparison.findings:
        if finding.mark == "changes" and finding is not first:
            yield f"It also says: “{finding.text}”"
            yield f"Your page: “{finding.page_sentence}”"
        if finding.supports:
            lack = "marked “citation needed”" if finding.needs_citation else "without a reference"
            which = "that sentence" if finding is first and first.mark != "new" else ""
            yield f"A source for {which or f'“{finding.page_sentence}”'}, which is {lack}."
