"""Backups, retention and rebuilding."""
