"""A first mapping for a sample, from the usual names of fields."""

import re
from collections.abc import Callable

from foundation.errors import Invalid
from incidents.alerts.generic.document import Node, fields_of
from incidents.alerts.generic.mapping import MOST_ALERTS, Fields, alerts_in, read_time
from incidents.alerts.generic.recipes import RECIPES
from incidents.alerts.generic.schemas import FieldMapping
from incidents.alerts.links import web_address

# Likeliest first, without case or separators.
_NAMES = {
    "title": "title alerttitle alertname alarmname rulename monitorname checkname subject summary "
    "name check message msg text",
    "text": "description text body message msg details summary reason output",
    "service": "service servicename app application component project",
    "environment": "environment env stage",
    "region": "region",
    "severity": "severity priority level urgency",
    # A plain `id` is often the delivery's own, and no end would then find its alert.
    "identity": "fingerprint dedupkey dedupekey alertkey alertid alarmid incidentid incidentkey "
    "monitorid checkid ruleid",
    "start": "startedat startsat starttime firedat triggeredat since createdat timestamp time date "
    "ts at",
    "state": "state status alertstate alertstatus transition currentstate statevalue action",
    "runbook": "runbookurl runbook runbooklink playbookurl playbook",
    "dashboard": "dashboardurl dashboard dashboardlink panelurl graphurl",
    "link": "url link alerturl weburl htmlurl permalink generatorurl",
}
_CHECKS: dict[str, Callable[[str], object]] = {
    "start": read_time,
    **dict.fromkeys(("runbook", "dashboard", "link"), web_address),
}
_ENDS = ["resolved", "ok", "recovered", "closed", "cleared", "up"]


def guess_mapping(sample: Node, each: str | None = None) -> FieldMapping:
    """With `each`, for that list of alerts."""
    if each is not None:
        return _guess(sample, each)
    fields = dict(fields_of(sample))
    for recipe in RECIPES.values():
        known = recipe.mapping
        if all(name in fields for name in (known.title, known.state, known.identity)):
            return known
    whole = _guess(sample, "")
    for name in lists_in(sample)[:5]:
        listed = _guess(sample, name)
        # A list of hosts or links has names too.
        is_alerts = re.search("alerts|alarms|events|incidents|problems", name, re.IGNORECASE)
        if listed.title and (is_alerts or whole.title.startswith(f"{name}.")):
            return listed
    return whole


def lists_in(sample: Node) -> list[str]:
    """The fields that could be a list of alerts."""
    fields = fields_of(sample) if isinstance(sample, dict) else ()
    return [
        name
        for name, node in fields
        if isinstance(node, list) and 0 < len(node) <= MOST_ALERTS and isinstance(node[0], dict)
    ]


def first_alert(sample: Node, each: str) -> Fields:
    """The fields to choose from, which leave out the list itself."""
    try:
        fields = next(iter(alerts_in(sample, each)), {})
    except Invalid:
        return {}
    return {n: node for n, node in fields.items() if not (each and f"{n}.".startswith(f"{each}."))}


def _guess(sample: Node, each: str) -> FieldMapping:
    fields = first_alert(sample, each)
    texts = {name: node for name, node in fields.items() if isinstance(node, str) and node.strip()}
    chosen: dict[str, str] = {}
    for part, names in _NAMES.items():
        fitting = [
            (name.count("."), place, name)
            for name, text in texts.items()
            if (place := _place_among(name, names.split())) is not None
            if name not in chosen.values() and _CHECKS.get(part, bool)(text)
        ]
        # A vague name near the top, such as `message`, loses to an exact one a step down.
        chosen[part] = min(fitting, key=lambda f: (4 * f[0] + f[1], f[2]))[2] if fitting else ""
    tags = (
        n for n, node in fields.items() if isinstance(node, dict) and n.endswith(("tags", "labels"))
    )
    chosen |= {"each": each, "tags": min(tags, key=len, default="")}
    return FieldMapping.model_validate(
        chosen | {"resolved_values": _ENDS if chosen["state"] else []}
    )


def _place_among(field: str, names: list[str]) -> int | None:
    steps = [re.sub("[^a-z]", "", step) for step in field.lower().split(".")]
    # `service.name` counts as `servicename`.
    spellings = ("".join(steps[-2:]), steps[-1])
    return next((names.index(each) for each in spellings if each in names), None)
