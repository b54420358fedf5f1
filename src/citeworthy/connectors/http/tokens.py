"""Secrets. They come from the environment or a private file, and are never stored."""

import os
import stat
from pathlib import Path

from citeworthy.model.errors import InputError


def load_token(variable: str = "", file: str | Path = "") -> str:
    """The secret in `file`, else in `variable`, else in the file that `variable`_FILE names.

    It is "" if there is none. Raises InputError for a file that other users can read.
    """
    if not file and variable:
        if token := os.environ.get(variable, "").strip():
            return token
        file = os.environ.get(f"{variable}_FILE", "")
    if not file:
        return ""
    path = Path(file).expanduser()
    try:
        # Windows keeps access in lists that the mode does not show.
        if os.name == "posix" and path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            raise InputError(f"other users can open the token file {path}; run: chmod 600 {path}")
        return path.read_text("utf-8-sig").strip()
    except OSError as error:
        raise InputError(f"cannot read the token file {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"the token file {path} is not UTF-8 text") from None


def bearer(token: str) -> dict[str, str]:
    """The header that carries a token, if there is one."""
    # A library's own complaint about the header would quote the token.
    if not (token.isascii() and token.isprintable()):
        raise InputError("the token holds a line break or a character that no token has")
    return {"Authorization": f"Bearer {token}"} if token else {}
