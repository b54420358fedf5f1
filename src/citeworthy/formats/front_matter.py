"""The YAML or TOML header of a Markdown file."""

import re
import tomllib
from typing import Any

import yaml

from citeworthy.model.errors import InputError

LONGEST_FRONT_MATTER = 100_000

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\r?\n(.*?)^(?:\1|\.\.\.)[ \t]*\r?$\n?", re.S | re.M
)
_FIRST_FIELD = re.compile(r"""(?:\s*#.*\n)*\s*["']?[\w.-]+["']?[ \t]*[:=]""")


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The header's fields, with keys in lower case, and the text below it. Raises InputError.

    Single values are strings as written, so that `title: 1984` is no number and `no` no boolean.
    """
    found = _FRONT_MATTER.match(text)
    # A page may also begin with a horizontal rule.
    if not found or (found[2].strip() and not _FIRST_FIELD.match(found[2])):
        return {}, text
    if len(found[2]) > LONGEST_FRONT_MATTER:
        raise InputError(f"the front matter has over {LONGEST_FRONT_MATTER:,} characters")
    try:
        is_toml = found[1] == "+++"
        fields = tomllib.loads(found[2]) if is_toml else yaml.load(found[2], yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = text.count("\n", 0, found.start(2)) + 1
        line += error.problem_mark.line if error.problem_mark else 0
        raise InputError(f"line {line}: the front matter is not YAML ({error.problem})") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"cannot read the front matter: {error}") from None
    named = fields.items() if isinstance(fields, dict) else ()
    values = {key.lower(): v if isinstance(v, list | dict) else str(v) for key, v in named}
    return values, text[found.end() :]
