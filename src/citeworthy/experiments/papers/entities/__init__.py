"""Bouvier and Bellot's filter for TREC KBA 2013."""
