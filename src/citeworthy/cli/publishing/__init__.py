"""The commands of `Workspace.publishing`."""

import typer

from citeworthy.cli.publishing import digests, exports, learning, references

app = typer.Typer()
for part in (learning, exports, digests):
    app.add_typer(part.app)
app.add_typer(references.app, name="reference")
