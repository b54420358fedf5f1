"""`citeworthy study`. The studies are imported late: scikit-learn and matplotlib load slowly."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from citeworthy import Dataset
from citeworthy.cli.options import DatasetFolder
from citeworthy.cli.output import write_bytes
from citeworthy.cli.terminal import Reporter, reporting, warn
from citeworthy.model.errors import needing_extra

app = typer.Typer(no_args_is_help=True, help="Run a paper's experiments beside the default.")

Report = Annotated[Path, typer.Option(metavar="FILE", help="The report to write.")]


@app.command()
def entities(dataset: DatasetFolder, out: Report = Path("entities-study.html")) -> None:
    """Compare the KBA paper's twenty methods with the default.

    Example: citeworthy study entities data/reuters --out reuters.html
    """
    with needing_extra("studies", "a study"):
        from citeworthy.experiments.papers.entities.study import report, run_all

    def study(reporter: Reporter) -> str:
        opened = Dataset(dataset)
        runs = run_all(opened, reporter.problem, reporter.advance, lambda n: warn(f"running {n}"))
        for name, run in runs.items():
            measures = run.measures()
            print(f"{name:<40}", *(f"{m} {measures[m]:.3f}" for m in ("ap", "f1", "max_f1")))
        return report(opened, runs)

    _write(study, dataset, out)


@app.command()
def stories(
    dataset: DatasetFolder,
    out: Report = Path("stories-study.html"),
    trees: Annotated[int, typer.Option(min=1, max=4_096, help="Trees in each forest.")] = 256,
) -> None:
    """Compare Models A, B and C with the default at picking posts.

    Example: citeworthy study stories data/optech-threads
    """
    with needing_extra("studies", "a study"):
        from citeworthy.experiments.papers.stories.study import study_stories

    def study(reporter: Reporter) -> str:
        return study_stories(
            dataset, trees=trees, on_problem=reporter.problem, on_progress=reporter.advance
        )

    _write(study, dataset, out)


@app.command()
def tags(
    dataset: DatasetFolder,
    out: Report = Path("tags-study.html"),
    posts: Annotated[int, typer.Option(min=1, help="The sample for the thesis's methods.")] = 500,
) -> None:
    """Compare TweetSense and E-TweetSense with the default.

    Example: citeworthy study tags data/congress
    """
    with needing_extra("studies", "a study"):
        from citeworthy.experiments.papers.tags.study import study_tags

    def study(reporter: Reporter) -> str:
        return study_tags(
            dataset, posts=posts, on_problem=reporter.problem, on_progress=reporter.advance
        )

    _write(study, dataset, out)


def _write(study: Callable[[Reporter], str], dataset: Path, out: Path) -> None:
    with reporting() as reporter:

        def page() -> Iterator[bytes]:
            yield study(reporter).encode()

        # The file is opened first, so that a bad path fails before minutes of work.
        write_bytes(page(), out, Dataset(dataset).files())
        warn(f"Wrote {out}.")
