"""`citeworthy source` and `follow`."""

import typer

app = typer.Typer()
