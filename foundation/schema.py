"""Base classes and field types for what operations take and return."""

import math
import re
from collections.abc import Mapping
from copy import copy
from datetime import UTC, date, datetime
from typing import Annotated, Any, ClassVar, TypeVar

from django.conf import settings
from django.http import QueryDict
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
)
from pydantic_core import ErrorDetails

from foundation.days import close_of
from foundation.errors import Invalid
from foundation.scrubbing import scrub_field


def check_storable(value: Any) -> None:
    """Refuse what PostgreSQL cannot hold, at any depth."""
    if isinstance(value, str):
        if "\0" in value:
            raise ValueError("contains a NUL character")
        if not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError:
                raise ValueError("contains half of a surrogate pair") from None
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("is not a finite number")
    elif isinstance(value, dict):
        check_storable([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            check_storable(item)


class Input(BaseModel):
    """What a caller sends. An unknown field is an error, and every text is redacted."""

    model_config = ConfigDict(extra="forbid", validate_by_name=True)
    # Fields that are meant to hold a credential, or are only compared with what is stored.
    UNREDACTED: ClassVar[tuple[str, ...]] = ()

    def model_post_init(self, context: Any) -> None:
        for name in self.model_fields_set.difference(self.UNREDACTED):
            vars(self)[name] = scrub_field(name, vars(self)[name])

    @field_validator("*", mode="before")
    @classmethod
    def _storable(cls, value: Any, info: ValidationInfo) -> Any:
        if value is None and info.field_name:
            # Many clients send null for a list or a text that they leave empty.
            default = cls.model_fields[info.field_name].default
            return copy(default) if default in ("", [], {}) else None
        check_storable(value)
        return value

    def given(self, *names: str) -> dict[str, Any]:
        """The fields that the caller set (among `names`, if any), explicit nulls included."""
        wanted = self.model_fields_set & set(names) if names else self.model_fields_set
        return {name: getattr(self, name) for name in wanted}


class Reply(BaseModel):
    model_config = ConfigDict(from_attributes=True)


_NOT_A_TIME = "must be a date or time such as 2026-03-01 or 2026-03-01T09:00Z"


def _as_meant(moment: Any) -> Any:
    if not isinstance(moment, str):
        return moment
    if re.fullmatch(r"[0-9]{1,8}", moment):  # It would be read as seconds since 1970.
        raise ValueError(_NOT_A_TIME)
    # In a query string, the + of an offset arrives as a space.
    return re.sub(r"(:[0-9.]{2,12}) ([0-9]{2}:?[0-9]{2})$", r"\1+\2", moment)


def _with_zone(moment: datetime) -> datetime:
    if not 1000 <= moment.year <= 9000:
        raise ValueError("the year must be between 1000 and 9000")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC)


def _through_the_day(given: Any, read: ValidatorFunctionWrapHandler) -> datetime:
    moment: datetime = read(given)
    is_day = type(given) is date or given == moment.date().isoformat()
    return close_of(moment.date(), UTC) if is_day else moment


def _split_commas(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return value


def within(setting: str) -> AfterValidator:
    """A validator that holds a text to the byte limit in the named setting."""

    def check(text: str) -> str:
        limit = getattr(settings, setting)
        if (size := len(text.encode())) > limit:
            raise ValueError(f"is {size:,} bytes; the limit is {limit:,} (PRECEDENT_{setting})")
        return text

    return AfterValidator(check)


def described(wanted: str) -> WrapValidator:
    """A validator that says in words what the pattern before it wants."""

    def check(value: Any, read: ValidatorFunctionWrapHandler) -> Any:
        try:
            return read(value)
        except ValidationError as failure:
            if failure.errors()[0]["type"] == "string_pattern_mismatch":
                raise ValueError(f"must be {wanted}") from None
            raise

    return WrapValidator(check)


# One end of a period. It keeps its zone, in which it may be the start of a day; without one, UTC.
Bound = Annotated[datetime, BeforeValidator(_as_meant), AfterValidator(_with_zone)]
Moment = Annotated[Bound, AfterValidator(_in_utc)]
# A moment to look back from. A bare day takes in all of that day.
AsOf = Annotated[Moment, WrapValidator(_through_the_day)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
# As Name, but it may be blank.
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
WebAddress = Annotated[
    Line,
    Field(pattern=r"^(https?://\S+)?$"),
    described("a web address such as https://wiki.example.com/postmortems"),
]
# Lets a list field take "a,b" too.
COMMAS = BeforeValidator(_split_commas)

M = TypeVar("M", bound=BaseModel)


def _path(error: ErrorDetails) -> str:
    # Pydantic names union branches and validators in the location; callers never wrote those.
    parts = [str(part) for part in error["loc"] if "[" not in str(part)]
    return ".".join(parts)[:200].encode(errors="replace").decode()


# Pydantic's own words for these quote a pattern, or name a parser's inner state.
_REWORDED = {
    "extra_forbidden": "unknown field",
    "string_pattern_mismatch": "is not in the form that this field takes",
    "uuid_parsing": "must be an id such as 3f2b8c1e-7a4d-4e69-9c05-1d8e6b2a7f40",
    "datetime_parsing": _NOT_A_TIME,
    "datetime_from_date_parsing": _NOT_A_TIME,
}


def in_words(error: ErrorDetails) -> str:
    return _REWORDED.get(error["type"]) or error["msg"].removeprefix("Value error, ")


def parse(model: type[M], data: object) -> M:
    """Validate, or raise Invalid naming each bad field. The input itself is never quoted."""
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        first, *others = failure.errors(include_input=False)[:5]
        rest = "".join(f"; {_path(error)}: {in_words(error)}" for error in others)
        raise Invalid(in_words(first) + rest, field=_path(first)) from None


def flatten(query: QueryDict) -> dict[str, Any]:
    return {name: values[0] if len(values) == 1 else values for name, values in query.lists()}


def as_typed(value: Any) -> Any:
    """Browsers send a text area's line breaks as CR LF."""
    return value.replace("\r\n", "\n") if isinstance(value, str) else value


def parse_form(model: type[M], form: QueryDict, **fixed: Any) -> M:
    """As `parse`, for a page's form: blank inputs and the page's own controls are left out."""
    sent: Mapping[str, Any] = {name: as_typed(value) for name, value in flatten(form).items()}
    data = {name: sent[name] for name in model.model_fields if sent.get(name, "") != ""}
    return parse(model, data | fixed)
