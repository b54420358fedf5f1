"""Finding many names in a text at once."""
