"""`citeworthy study`: each paper's experiments, as an HTML report."""

import typer

from citeworthy.cli.study import entities, stories, tags

app = typer.Typer(no_args_is_help=True, help="Run a paper's experiments beside the default.")
for paper in (entities, stories, tags):
    app.add_typer(paper.app)
