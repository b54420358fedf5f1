"""`citeworthy study tags`."""

import typer

app = typer.Typer()
