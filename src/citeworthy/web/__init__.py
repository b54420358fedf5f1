"""The desk: pages and a JSON API over `Workspace`. Pages only read; the API makes every change."""
