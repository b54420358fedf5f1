"""Made-up data, servers and other helpers that tests share."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
