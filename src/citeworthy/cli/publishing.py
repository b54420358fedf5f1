"""`citeworthy learn`, `export` and `digest`."""

import typer

app = typer.Typer()
