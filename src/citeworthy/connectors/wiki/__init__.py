"""Clients for MediaWiki and Wikidata."""
