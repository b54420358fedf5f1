"""The Import and Settings pages."""

from fastapi import APIRouter, Request, Response

from citeworthy.model.profiles import Services
from citeworthy.web.guard import LARGEST_IMPORT
from citeworthy.web.imports import MOST_FILES
from citeworthy.web.pool import Lent
from citeworthy.web.rendering import render

router = APIRouter(include_in_schema=False)


@router.get("/import")
def import_files(request: Request, workspace: Lent) -> Response:
    """The form for an import, and the latest imports."""
    jobs = request.app.state.imports.jobs()
    return render(request, workspace, "import", jobs=jobs, largest=LARGEST_IMPORT, most=MOST_FILES)


@router.get("/settings")
def settings(request: Request, workspace: Lent) -> Response:
    """The wiki's address, the contact and the reading languages."""
    return render(
        request,
        workspace,
        "settings",
        services=workspace.profiles.configure(),
        usual=Services(),
        settings=workspace.configure(),
    )
