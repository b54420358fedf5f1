"""`citeworthy kba`: the TREC KBA formats."""

import typer

app = typer.Typer()
