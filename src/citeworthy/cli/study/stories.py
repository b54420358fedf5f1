"""`citeworthy study stories`."""

import typer

app = typer.Typer()
