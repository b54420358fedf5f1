"""What the editor reads: the inbox, and figures about targets and the ranker."""
