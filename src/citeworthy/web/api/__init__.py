"""The JSON API. Ids travel in the query or the body, never the path: most are web addresses."""

from citeworthy.web.api import publishing, reading, sources, watching

ROUTERS = (reading.router, watching.router, sources.router, publishing.router)
