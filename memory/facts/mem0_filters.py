"""mem0's filter language as a condition on facts.

Whatever cannot be honoured exactly is refused: ignoring a part would widen a result or a delete.
"""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import partial, reduce
from operator import and_, or_
from typing import Annotated, Any
from uuid import UUID

from django.db.models import F, Func, JSONField, Q, TextField, Value
from django.db.models.functions import Coalesce
from django.db.models.lookups import Contains, Exact
from pydantic import Field, TypeAdapter, ValidationError

from foundation.errors import Invalid
from foundation.schema import Moment, Name, Text, in_words
from foundation.scrubbing import scrub_data
from memory.facts.filters import SCOPE_IDS
from memory.facts.topics import Topics
from precedent_client.redaction import MASK

Comparison = Callable[[str, Any], Q]
Day = Annotated[date, Field(ge=date(1000, 1, 1), le=date(9000, 1, 1))]

_MAX_TERMS = 200
_JOINS = ("AND", "OR", "NOT")
_NAME, _TEXT, _MOMENT, _DAY, _ID, _TOPICS = (
    TypeAdapter[Any](kind).validate_python for kind in (Name, Text, Moment, Day, UUID, Topics)
)
_ORDERED = {"eq": "exact", "gt": "gt", "gte": "gte", "lt": "lt", "lte": "lte"}


class _Unsupported(Exception):
    pass


def condition(filters: dict[str, Any]) -> Q:
    if _count_terms(filters) > _MAX_TERMS:
        raise Invalid(f"may hold at most {_MAX_TERMS} terms", field="filters")
    return _all_of(filters, "filters", _COMPARISONS)


def redacted(filters: dict[str, Any]) -> dict[str, Any]:
    """A valid filter as the log may keep it."""
    clean: dict[str, Any] = {}
    for key, value in filters.items():
        if key in _JOINS:
            clean[key] = list(map(redacted, value)) if isinstance(value, list) else redacted(value)
        elif key == "metadata":
            clean[key] = {name: _without_secret(name, test) for name, test in value.items()}
        else:
            clean[key] = value
    result: dict[str, Any] = scrub_data(clean)
    return result


def _without_secret(name: str, test: Any) -> Any:
    """An operator must not part a value from the key, such as "password", that condemns it."""
    if not isinstance(test, dict):
        return test
    return {
        operator: next(iter(scrub_data({name: operand}).values()))
        for operator, operand in test.items()
    }


def clauses(filters: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The smallest filters that must all hold for this one to."""
    for key, value in filters.items():
        if key == "AND":
            for part in _listed(value):
                yield from clauses(part)
        elif key == "metadata":
            yield from ({key: {name: test}} for name, test in value.items())
        else:
            yield {key: value}


def past_condition(logged: dict[str, Any]) -> Q:
    """A filter from the log, as a condition on Revision rows."""
    comparisons = _COMPARISONS | {"memory_ids": partial(_ids, "memory_id")}
    return _all_of(_unmasked(logged), "filters", comparisons)


def _unmasked(value: Any) -> Any:
    """The secret that the client sent matched no fact, whereas its mask would match theirs."""
    if isinstance(value, dict):
        return {key: _unmasked(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_unmasked, value))
    return value.replace(MASK, "[a secret]") if isinstance(value, str) else value


def end_of(day: date) -> datetime:
    """A memory lasts through its expiration date."""
    return datetime.combine(day + timedelta(days=1), time.min, UTC)


def _count_terms(value: Any) -> int:
    if isinstance(value, dict):
        return len(value) + sum(map(_count_terms, value.values()))
    return sum(map(_count_terms, value)) if isinstance(value, list) else 0


def _all_of(filters: Any, place: str, comparisons: dict[str, Comparison]) -> Q:
    if not isinstance(filters, dict) or not filters:
        raise Invalid("must be an object with at least one filter", field=place)
    return reduce(
        and_, (_term(key, value, f"{place}.{key}", comparisons) for key, value in filters.items())
    )


def _term(key: str, value: Any, place: str, comparisons: dict[str, Comparison]) -> Q:
    if key in _JOINS:
        parts = [
            _all_of(part, place, comparisons)
            for part in (value if isinstance(value, list) and value else [value])
        ]
        joined = reduce(and_ if key == "AND" else or_, parts)
        return ~joined if key == "NOT" else joined
    if key == "metadata":
        if not isinstance(value, dict) or not value:
            raise Invalid("must be an object with at least one key", field=place)
        return reduce(
            and_,
            (
                _compared(partial(_metadata, name), v, f"{place}.{name}")
                for name, v in value.items()
            ),
        )
    if key not in comparisons:
        known = ", ".join([*comparisons, "metadata", *_JOINS])
        raise Invalid(f"unknown filter; use {known}", field=place)
    return _compared(comparisons[key], {"in": value} if isinstance(value, list) else value, place)


def _compared(compare: Comparison, value: Any, place: str) -> Q:
    tests = value if isinstance(value, dict) else {"eq": value}
    if not tests:
        raise Invalid("needs an operator", field=place)
    found = Q()
    for operator, operand in tests.items():
        try:
            found &= compare(operator, operand)
        except _Unsupported:
            raise Invalid(
                "this operator is not supported here", field=f"{place}.{operator}"
            ) from None
        except ValidationError as error:
            raise Invalid(in_words(error.errors()[0]), field=place) from None
    return found


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _any_of(conditions: Iterable[Q]) -> Q:
    return reduce(or_, conditions, Q(pk__in=[]))


def _scope(column: str, operator: str, value: Any) -> Q:
    is_set = ~Q(**{column: ""})
    if operator == "eq":
        return is_set if value == "*" else Q(**{column: _NAME(value)})
    if operator == "ne":
        return is_set & ~_scope(column, "eq", value)
    if operator == "in":
        return Q(**{f"{column}__in": [_NAME(each) for each in _listed(value)]})
    raise _Unsupported


def _time(column: str, read: Callable[[Any], datetime], operator: str, value: Any) -> Q:
    if operator == "ne":
        return ~_time(column, read, "eq", value)
    if operator == "in":
        return Q(**{f"{column}__in": [read(each) for each in _listed(value)]})
    if operator in _ORDERED:
        return Q(**{f"{column}__{_ORDERED[operator]}": read(value)})
    raise _Unsupported


def _updated(operator: str, value: Any) -> Q:
    edited = Q(edited_at__isnull=False) & _time("edited_at", _MOMENT, operator, value)
    return edited | Q(edited_at=None) & _time("recorded_at", _MOMENT, operator, value)


def _categories(operator: str, value: Any) -> Q:
    if operator == "in":
        return Q(topics__overlap=_TOPICS(_listed(value)))
    if operator in ("eq", "contains"):
        return _any_of(Q(topics__contains=[topic]) for topic in _TOPICS([_NAME(value)]))
    raise _Unsupported


def _keywords(operator: str, value: Any) -> Q:
    if operator in ("eq", "contains", "icontains"):
        return Q(
            **{"text__icontains" if operator == "icontains" else "text__contains": _TEXT(value)}
        )
    raise _Unsupported


def _ids(column: str, operator: str, value: Any) -> Q:
    if operator in ("eq", "in"):
        return Q(**{f"{column}__in": [_ID(each) for each in _listed(value)]})
    raise _Unsupported


def _metadata(key: str, operator: str, value: Any) -> Q:
    # Functions rather than key lookups, which would read a key like "0" or "a__b" as a path.
    stored = Func(
        F("metadata"), Value(key), function="jsonb_extract_path", output_field=JSONField()
    )
    if operator == "eq":
        equal = Q(metadata__contains={key: value})
        return equal & Q(Exact(stored, value)) if isinstance(value, list | dict) else equal
    if operator == "ne":
        return ~_metadata(key, "eq", value)
    if operator != "contains":
        raise _Unsupported
    in_list = Q(metadata__contains={key: [value]})
    if not isinstance(value, str):
        return in_list
    kind = Coalesce(Func(stored, function="jsonb_typeof"), Value(""), output_field=TextField())
    text = Func(
        F("metadata"), Value(key), function="jsonb_extract_path_text", output_field=TextField()
    )
    return in_list | Q(Exact(kind, "string"), Contains(text, _TEXT(value)))


_COMPARISONS: dict[str, Comparison] = {
    **{column: partial(_scope, column) for column in SCOPE_IDS},
    "created_at": partial(_time, "occurred_at", _MOMENT),
    "timestamp": partial(_time, "occurred_at", _MOMENT),
    "updated_at": _updated,
    "expiration_date": partial(_time, "expires_at", lambda value: end_of(_DAY(value))),
    "categories": _categories,
    "keywords": _keywords,
    "memory_ids": partial(_ids, "pk"),
}
