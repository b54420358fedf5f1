"""Readers for the formats of other programs and services."""
