"""`citeworthy tags`."""

import typer

app = typer.Typer()
