"""Profiles for a list of names, from a dump if there is one and else from Wikipedia."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from citeworthy.formats.files import AnyPath
from citeworthy.formats.wiki.dumps import read_profiles
from citeworthy.formats.wiki.titles import edition, page_named
from citeworthy.formats.wiki.xml_dump import Dump
from citeworthy.model.errors import CiteworthyError, InputError, NotFoundError, OnProblem
from citeworthy.model.profiles import Built, ContactNeededError, Services


def from_dumps(
    names: Sequence[str],
    paths: Sequence[AnyPath],
    as_of: datetime | None,
    on_problem: OnProblem,
    advance: Callable[[int], None],
) -> Iterator[Built | CiteworthyError]:
    """For each title or address in turn, its profile or why there is none."""
    dumps = [Dump(Path(path)) for path in paths]
    asked = [_title_in(name, dumps[0].language) for name in names]
    titles = [title for title in asked if isinstance(title, str)]
    found = read_profiles(dumps, titles, as_of, on_problem, advance)
    for title in asked:
        yield next(found) if isinstance(title, str) else title


def from_wikipedia(
    names: Sequence[str],
    services: Services,
    language: str,
    as_of: datetime | None,
    reading_languages: Sequence[str],
) -> Iterator[Built | CiteworthyError]:
    """The same from the APIs. A NetworkError ends it, since the next name would fare no better."""
    # Imported late: httpx takes a while to load.
    from citeworthy.connectors.http.client import Client
    from citeworthy.connectors.wiki.wikipedia import Wikipedia

    language = edition(language)
    if not services.contact:
        raise ContactNeededError(
            "Wikimedia asks for a way to reach whoever makes the requests: give an email or web "
            "address once, as the contact. It is kept in this workspace and sent only to them",
            hint="the option is --contact",
        )
    editions: dict[str, Wikipedia] = {}
    with Client(contact=services.contact) as client:
        for name in names:
            try:
                title, in_address = page_named(name)
                code = edition(in_address or language)
                if code not in editions:
                    editions[code] = Wikipedia(client, services, code, as_of, reading_languages)
                yield editions[code].profile(title)
            except (InputError, NotFoundError) as error:
                yield error


def _title_in(name: str, language: str) -> str | InputError:
    try:
        title, in_address = page_named(name)
    except InputError as error:
        return error
    if in_address not in (None, language):
        return InputError(f"{name} is in the edition {in_address}, and the dump is of {language}")
    return title
