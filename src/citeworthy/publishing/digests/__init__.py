"""Digests: what is new for a reader, when it is due, and its delivery by mail or webhook."""
