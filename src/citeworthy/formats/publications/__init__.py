"""The editor's own publications, read as paragraphs with links."""
