"""Name matching alone, on many cores or machines."""
