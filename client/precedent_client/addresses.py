"""The API path of what a user named."""

import re

from precedent_client.errors import UsageError

_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
INCIDENT_LABEL = re.compile(r"INC-[0-9]+", re.IGNORECASE)
RUNBOOK_LABEL = re.compile(r"RB-[0-9]+", re.IGNORECASE)


def is_id(name: str) -> bool:
    return bool(_ID.fullmatch(name.lower()))


def fact_path(name: str) -> str:
    if not is_id(name):
        raise UsageError(f"{name!r} is not a fact's id. `precedent memories search` shows ids.")
    return f"/api/v1/memories/{name.lower()}/"


def record_path(name: str) -> str:
    """A fact by its id, or an incident or a runbook by its label."""
    if RUNBOOK_LABEL.fullmatch(name):
        return f"/api/v1/runbooks/{name}/"
    return f"/api/v1/incidents/{name}/" if INCIDENT_LABEL.fullmatch(name) else fact_path(name)
