"""Scanning files for names on all cores, or on a cluster."""
