"""From features to a score, a grade and reasons."""
