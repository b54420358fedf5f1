"""`citeworthy study entities`."""

import typer

app = typer.Typer()
