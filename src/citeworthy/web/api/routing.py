"""Routes that answer with the library's own records, and describe them in the OpenAPI document."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import Annotated, Any, get_type_hints

import msgspec
from fastapi import APIRouter, Body, Response
from fastapi.responses import StreamingResponse
from msgspec import Struct

from citeworthy.model.judgments import JudgmentEvent
from citeworthy.model.profiles import Choice
from citeworthy.model.results import Judged

FIELD = Body(embed=True)
Text = Annotated[str, Body(embed=True)]
Upload = Annotated[bytes, Body(media_type="application/octet-stream")]


class Failure(Struct, omit_defaults=True):
    """Why a request failed. `choices` are the Wikipedia articles that a name may mean.

    With status 409, `standing` is the judgment that was made meanwhile, or `text` what was written.
    """

    error: str
    choices: tuple[Choice, ...] = ()
    standing: JudgmentEvent | None = None
    text: str | None = None


def as_json(value: object, status: int = 200) -> Response:
    """A record, or any structure of them, as an answer."""
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def _as_streamed_json(items: Iterable[object]) -> Response:
    """A list, of which only one item at a time is held as JSON."""

    def parts() -> Iterator[bytes]:
        yield b"["
        for place, item in enumerate(items):
            yield b"," * bool(place) + msgspec.json.encode(item)
        yield b"]"

    return StreamingResponse(parts(), media_type="application/json")


class Routes(APIRouter):
    """One subject's routes. `answers` holds the type that each returns, by its name."""

    def __init__(self, subject: str) -> None:
        super().__init__(prefix="/api", tags=[subject])
        self.answers: dict[str, Any] = {}

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        """Add a function's route, and encode what it returns unless that is a Response."""
        name, answer = endpoint.__name__, get_type_hints(endpoint)["return"]
        options |= {"operation_id": name, "response_model": None}
        if answer is Response:
            options["response_class"] = Response
            return super().add_api_route(path, endpoint, **options)

        # A long document comes again for each target that it was judged for.
        respond = _as_streamed_json if answer == list[Judged] else as_json

        @wraps(endpoint)
        def encoded(**arguments: Any) -> Response:
            return respond(endpoint(**arguments))

        self.answers[name] = answer
        return super().add_api_route(path, encoded, **options)


def describe(document: dict[str, Any], routers: Iterable[Routes]) -> dict[str, Any]:
    """Put the true answers into FastAPI's OpenAPI document, which knows only the requests."""
    types = {name: answer for router in routers for name, answer in router.answers.items()}
    (failure, *schemas), components = msgspec.json.schema_components(
        [Failure, *types.values()], ref_template="#/components/schemas/{name}"
    )
    known = document["components"]["schemas"]
    del known["HTTPValidationError"], known["ValidationError"]
    known |= components
    by_name = dict(zip(types, schemas, strict=True))
    for methods in document["paths"].values():
        for operation in methods.values():
            responses = operation["responses"]
            responses.pop("422", None)
            responses["default"] = {"description": "A failure", "content": _json(failure)}
            if operation["operationId"] in by_name:
                responses["200"]["content"] = _json(by_name[operation["operationId"]])
    return document


def _json(schema: object) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
