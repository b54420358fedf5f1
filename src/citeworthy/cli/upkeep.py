"""Looking after the workspace file."""

import typer

app = typer.Typer()
