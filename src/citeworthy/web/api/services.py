"""Where the wiki and other services are, and whom they may contact."""

from typing import Annotated

from citeworthy.model.profiles import Services
from citeworthy.web.api.routing import FIELD, Routes
from citeworthy.web.pool import Lent

router = Routes("Services")

Setting = Annotated[str | None, FIELD]


@router.get("/services")
def services(workspace: Lent) -> Services:
    """Those of the addresses, and the contact, that differ from the default."""
    return workspace.profiles.configure()


@router.patch("/services")
def configure_services(
    workspace: Lent, contact: Setting = None, wikipedia: Setting = None, wikidata: Setting = None
) -> Services:
    """Set your contact address, or the address of a wiki's `api.php`. "" restores the default."""
    return workspace.profiles.configure(contact=contact, wikipedia=wikipedia, wikidata=wikidata)
