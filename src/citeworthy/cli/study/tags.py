"""`citeworthy study tags`."""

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
def tags(
    dataset: DatasetFolder,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The report to write.")] = Path(
        "tags-study.html"
    ),
    posts: Annotated[int, typer.Option(min=1, help="The sample for the thesis's methods.")] = 500,
) -> None:
    """Compare TweetSense and E-TweetSense with the default at recovering hashtags.

    Example: citeworthy study tags data/congress
    """
    # Imported late: scikit-learn and matplotlib take a while to load.
    from citeworthy.studies.tags.study import study_tags

    with reporting() as reporter:

        def page() -> Iterator[bytes]:
            yield study_tags(
                dataset, posts=posts, on_problem=reporter.problem, on_progress=reporter.advance
            ).encode()

        # The file is opened first, so that a bad path fails before minutes of work.
        write_bytes(page(), out, Dataset(dataset).files())
        warn(f"wrote {out}")
