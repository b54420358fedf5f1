"""Markdown tables, printed a row at a time so that a failure loses nothing measured before it."""


def line(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def heading(*names: str) -> str:
    return f"{line(*names)}\n{'|---' * len(names)}|"


def head(*names: str) -> None:
    print(f"\n{heading(*names)}", flush=True)


def row(*cells: object) -> None:
    print(line(*cells), flush=True)
