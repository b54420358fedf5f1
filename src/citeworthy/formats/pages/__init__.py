"""The editor's page: reading it in any markup, finding a site's pages, and patching it."""
