"""Entities' profiles, from Wikipedia and elsewhere."""
