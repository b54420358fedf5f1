"""`citeworthy study entities`."""

from pathlib import Path
from typing import Annotated

import typer

from citeworthy import Dataset
from citeworthy.cli.options import DatasetFolder
from citeworthy.cli.output import write_bytes
from citeworthy.cli.terminal import reporting, warn

app = typer.Typer()


@app.command()
def entities(
    dataset: DatasetFolder,
    out: Annotated[Path, typer.Option(help="The report to write.")] = Path("entities-study.html"),
) -> None:
    """Run the KBA paper's twenty methods beside name matching and the default.

    Example: citeworthy study entities data/reuters --out reuters.html
    """
    # Imported late: scikit-learn takes a while to load.
    from citeworthy.studies.entities.study import report, run_all

    opened = Dataset(dataset)
    with reporting() as reporter:
        runs = run_all(opened, reporter.problem, reporter.advance, lambda n: warn(f"running {n}"))
        write_bytes([report(opened, runs).encode()], out, opened.files())
    for name, run in runs.items():
        measures = run.measures()
        print(f"{name:<40}" + "".join(f" {m} {measures[m]:.3f}" for m in ("ap", "f1", "max_f1")))
    print(f"Wrote {out}.")
