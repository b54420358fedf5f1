"""Learning from what the editor has published: its links, and whom they were cited for."""
