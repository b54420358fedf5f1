"""`citeworthy study stories`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from citeworthy import Dataset
from citeworthy.cli.options import DatasetFolder
from citeworthy.cli.output import write_bytes
from citeworthy.cli.terminal import reporting, warn

app = typer.Typer()


@app.command()
def stories(
    dataset: DatasetFolder,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The report to write.")] = Path(
        "stories-study.html"
    ),
    trees: Annotated[int, typer.Option(min=1, max=4_096, help="Trees in each forest.")] = 256,
) -> None:
    """Compare Models A, B and C with the default at picking a story's posts.

    Example: citeworthy study stories data/optech-threads
    """
    # Imported late: scikit-learn and matplotlib take a while to load.
    from citeworthy.studies.stories.study import study_stories

    with reporting() as reporter:

        def page() -> Iterator[bytes]:
            yield study_stories(
                dataset, trees=trees, on_problem=reporter.problem, on_progress=reporter.advance
            ).encode()

        # The file is opened first, so that a bad path fails before minutes of work.
        write_bytes(page(), out, Dataset(dataset).files())
        warn(f"wrote {out}")
