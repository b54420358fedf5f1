"""How articles and posts are represented and indexed for stories."""
