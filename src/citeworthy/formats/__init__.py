"""Bytes to records and back: readers and exports."""
