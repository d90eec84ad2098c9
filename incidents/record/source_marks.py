"""Tells which fields a source has changed since it was last read, without keeping its words."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any


def marks_of(values: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
        for name, value in values.items()
    }


def changed_at_source(marks: Mapping[str, str], values: Mapping[str, Any]) -> dict[str, Any]:
    now = marks_of(values)
    return {name: value for name, value in values.items() if marks.get(name) != now[name]}
