"""Clients for feeds, social networks, wikis, mail and webhooks."""
