"""Write the kept outputs into the results page: python benchmarks/refresh_page.py

A benchmark's output replaces what stands between <!-- NAME --> and <!-- /NAME -->. The tables and
missed goals of one that has no kept output stay as they are.
"""

import sys

import goals
from everything import MACHINE, OUTPUT, ROOT, TIMED, UNTIMED

PAGE = ROOT / "docs/results.md"


def parts(page: str, name: str) -> tuple[str, str, str]:
    """The page up to a name's first marker, between the two, and from the second."""
    before, opening, rest = page.partition(f"<!-- {name} -->")
    inside, closing, after = rest.partition(f"<!-- /{name} -->")
    if not closing:
        sys.exit(f"{PAGE.name} has no place for {name}: add <!-- {name} --> and <!-- /{name} -->")
    return before + opening, inside, closing + after


def refreshed(page: str, machine: str, outputs: dict[str, str]) -> str:
    lines = parts(page, "goals")[1].splitlines()
    rows = {line.split(" | ")[0].removeprefix("| "): line for line in lines} | goals.rows(outputs)
    wordings = [goal.wording for some in goals.GOALS.values() for goal in some]
    ordered = (rows[wording] for wording in wordings if wording in rows)
    table = goals.table(row for row in ordered if not row.endswith("| met |"))
    footnote = f"\n\n{goals.FOOTNOTE}" if "†" in table else ""
    texts = {name: goals.without_records(output) for name, output in outputs.items()}
    for name, text in (texts | {"goals": f"{machine}\n\n{table}{footnote}"}).items():
        before, _, after = parts(page, name)
        page = f"{before}\n\n{text}\n\n{after}"
    return page


def main() -> None:
    paths = (OUTPUT / f"{name}.md" for name in (*TIMED, *UNTIMED))
    outputs = {path.stem: path.read_text("utf-8") for path in paths if path.exists()}
    if not outputs:
        sys.exit("no output is kept yet: run make bench first")
    page = refreshed(PAGE.read_text("utf-8"), MACHINE.read_text("utf-8"), outputs)
    PAGE.write_text(page, "utf-8")
    print(f"Refreshed {', '.join(outputs)}")


if __name__ == "__main__":
    main()
