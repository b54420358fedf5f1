"""Wikitext, wiki dumps, and the profiles that come from them."""
