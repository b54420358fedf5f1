"""An editor's own password and API tokens."""

from typing import Annotated

from fastapi import Depends, Request, Response
from starlette.exceptions import HTTPException

from citeworthy.model.editors import ApiToken, NewToken
from citeworthy.model.errors import InputError
from citeworthy.web.api.routing import Routes, Text, as_json
from citeworthy.web.authentication import visitor_of
from citeworthy.web.pool import Lent

router = Routes("Your account")


async def _account_holder(request: Request) -> str:
    # A token that could make another would outlive its revocation.
    if not visitor_of(request).has_account:
        raise HTTPException(403, "only an editor who is signed in by name can do this")
    return visitor_of(request).name


Holder = Annotated[str, Depends(_account_holder)]


@router.put("/password")
def change_password(
    request: Request, workspace: Lent, name: Holder, current: Text, new: Text, repeated: Text
) -> Response:
    """Change your password. Your other browsers are signed out, and your feed key changes."""
    authenticator = request.app.state.authenticator
    if new != repeated:
        raise InputError("the new password was not typed the same twice")
    if not authenticator.verify(request, name, current):
        raise InputError("the current password is wrong")
    response = as_json(workspace.editors.set_password(name, new))
    authenticator.sign_in(request, response, name)
    return response


@router.get("/tokens")
def tokens(workspace: Lent, name: Holder) -> list[ApiToken]:
    """Your API tokens, without their secrets."""
    return workspace.editors.tokens(name)


@router.post("/tokens")
def add_token(workspace: Lent, name: Holder, label: Text = "") -> NewToken:
    """Make a token that acts as you. Its secret is shown only here."""
    return workspace.editors.add_token(name, label)


@router.delete("/tokens")
def revoke_token(workspace: Lent, name: Holder, id: int) -> ApiToken:
    """End one of your tokens at once."""
    return workspace.editors.revoke_token(id, name=name)
