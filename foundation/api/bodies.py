"""Reads a JSON request body within the size and depth limits."""

import json
import re
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest

from foundation.errors import Invalid, TooLarge

_STRING_OR_BRACKET = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"?|[\[\]{}]', re.DOTALL)


def read_body(request: HttpRequest) -> bytes:
    try:
        if len(request.body) <= settings.MAX_JSON_BYTES:
            return request.body
    except RequestDataTooBig:
        pass
    limit = settings.MAX_JSON_BYTES
    raise TooLarge(f"The body is over the limit of {limit:,} bytes (PRECEDENT_MAX_JSON_BYTES).")


def read_json(request: HttpRequest) -> Any:
    """The body as JSON whatever its declared type, since `curl -d` declares a form."""
    return load_json(read_body(request) or b"{}")


def load_json(raw: bytes) -> Any:
    try:
        text = raw.decode(json.detect_encoding(raw))
        _check_depth(text)
        return json.loads(text)
    except UnicodeDecodeError:
        raise Invalid("The body is not valid UTF-8.", code="parse_error") from None
    except ValueError as error:
        raise Invalid(f"The body is not valid JSON: {error}", code="parse_error") from None


def _check_depth(text: str) -> None:
    limit = settings.MAX_JSON_DEPTH
    if text.count("[") + text.count("{") <= limit:
        return
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        mark = text[token.start()]
        depth += (mark in "[{") - (mark in "]}")
        if depth > limit:
            raise Invalid(f"The body is nested more than {limit} deep (PRECEDENT_MAX_JSON_DEPTH).")
