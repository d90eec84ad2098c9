"""Declares a typed function as an API endpoint.

The function takes the actor first. By name it may then take `query` and `body` (pydantic models,
parsed from the query string and the JSON body), `form` and `files` (a multipart request's fields
and its `file` parts), `request`, and the URL's own parameters. It returns a Reply, or a response.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

from pydantic import BaseModel

from accounts.actor import Right

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Endpoint:
    function: Callable[..., Any]
    right: Right
    status: int
    replayable: bool
    media_type: str
    parameters: dict[str, Any]
    returns: Any

    def model(self, parameter: str) -> type[BaseModel] | None:
        return self.parameters.get(parameter)


_declared: dict[Callable[..., Any], Endpoint] = {}


def endpoint(
    right: Right,
    *,
    status: int = 200,
    replayable: bool = True,
    media_type: str = "application/json",
) -> Callable[[F], F]:
    """`replayable=False` keeps a reply that holds a secret out of the idempotency store."""

    def declare(function: F) -> F:
        hints = get_type_hints(function)
        returns = hints.pop("return")
        _declared[function] = Endpoint(
            function, right, status, replayable, media_type, hints, returns
        )
        return function

    return declare


def declaration(function: Callable[..., Any]) -> Endpoint:
    return _declared[function]
