"""The JSON API. Ids travel in the query or the body, never the path: most are web addresses."""

from citeworthy.web.api import editions, pages, publishing, reading, sources, watching

ROUTERS = (
    reading.router,
    editions.router,
    pages.router,
    watching.router,
    sources.router,
    publishing.router,
)
