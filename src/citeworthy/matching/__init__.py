"""Finding the targets that a document may be about."""
