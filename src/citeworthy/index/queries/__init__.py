"""Many standing queries, matched against many documents at once."""
