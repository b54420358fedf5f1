"""The JSON API. Ids travel in the query or the body, never the path: most are web addresses."""

from citeworthy.web.api import (
    account,
    editions,
    imports,
    judging,
    pages,
    publishing,
    reading,
    services,
    sources,
    stories,
    watching,
)

ROUTERS = (
    reading.router,
    judging.router,
    editions.router,
    pages.router,
    watching.router,
    stories.router,
    sources.router,
    imports.router,
    services.router,
    publishing.router,
    account.router,
)
