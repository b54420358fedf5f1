"""Records, results, errors and clocks. It imports nothing else from the project."""
