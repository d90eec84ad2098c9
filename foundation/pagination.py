from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from pydantic import Field

from foundation.schema import Input, Reply

MAX_LIMIT = 1000

T = TypeVar("T")


class Paging(Input):
    limit: int = Field(50, ge=1, le=MAX_LIMIT)
    offset: int = Field(0, ge=0, le=10**9)


class Page(Reply, Generic[T]):
    """`next` and `previous` are filled in by the API layer, which knows the URL."""

    count: int
    next: str | None = None
    previous: str | None = None
    results: list[T]

    @classmethod
    def model_parametrized_name(cls, params: tuple[Any, ...]) -> str:
        return f"{params[0].__name__}Page"  # OpenAPI allows no brackets in a name.


def paginate(
    rows: QuerySet[Any] | Sequence[Any], paging: Paging, present: Callable[[list[Any]], list[T]]
) -> Page[T]:
    count = rows.count() if isinstance(rows, QuerySet) else len(rows)
    shown = list(rows[paging.offset : paging.offset + paging.limit])
    return Page(count=count, results=present(shown))
