"""`citeworthy stories`."""

import typer

app = typer.Typer()
