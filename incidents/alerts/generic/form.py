"""The mapping form's controls, and their values as text."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.text import capfirst

from foundation.schema import parse
from incidents.alerts.generic.document import HOLDS_TAGS, Node, text_of
from incidents.alerts.generic.guess import first_alert, lists_in
from incidents.alerts.generic.mapping import DEFAULT_QUIET_MINUTES, PARTS
from incidents.alerts.generic.schemas import FieldMapping, MappingPreview
from precedent_client.sentences import shorten

_MOST_CHOICES = 300
_EACH = ("List of alerts", "For a sender that puts several in one delivery.")
_SECTIONS = {
    "What fired": {
        "title": ("Title", "Also the alert's name."),
        "text": ("Text", "Precedents are found by it."),
        "more_text": ("More text", "Follows the text."),
        "severity": ("Severity", "Can open an investigation."),
    },
    "Where": {
        "service": ("Service", "Alerts on one service fold."),
        "environment": ("Environment", "Nothing folds across these."),
        "region": ("Region", "Nor across these."),
        "tags": ("Tags", "Kept as labels."),
    },
    "Repeats and the end": {
        "identity": ("Identity", "The same in every repeat. Otherwise the title."),
        "more_identity": ("More identity", "If it takes two, such as a host."),
        "start": ("Start", "Or when it was sent. Otherwise on arrival."),
        "state": ("State", "Says whether it is over."),
        "resolved_values": ("States that mean resolved", "With commas between them."),
        "ignored_values": ("States to ignore", "Any other state fires."),
        "quiet_minutes": (
            "Minutes of silence that end it",
            f"Without a state, {DEFAULT_QUIET_MINUTES} unless you say.",
        ),
    },
    "Links": {
        "runbook": ("Runbook", "Shown on the alert."),
        "dashboard": ("Dashboard", "Shown on the alert."),
        "link": ("Page at the sender", "Shown on the alert."),
    },
}


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    value: str
    help: str
    error: str
    # None for one that is typed into.
    options: list[tuple[str, str]] | None = None


def as_values(mapping: FieldMapping | None) -> dict[str, str]:
    parts = (mapping or FieldMapping()).model_dump()
    return {
        name: ", ".join(v) if isinstance(v, list) else str(v or "") for name, v in parts.items()
    }


def as_mapping(values: Mapping[str, str]) -> FieldMapping:
    typed = {name: values.get(name, "").strip(", ") for name in FieldMapping.model_fields}
    return parse(FieldMapping, {name: value for name, value in typed.items() if value})


def controls_for(
    values: Mapping[str, str], sample: Node | None, preview: MappingPreview
) -> tuple[Control, dict[str, list[Control]]]:
    """The choice of a list, on which the others' options depend, and the others by section."""
    fields = {} if sample is None else first_alert(sample, values["each"])
    texts = [n for n, node in fields.items() if isinstance(node, str) or HOLDS_TAGS.search(n)]
    choices = dict.fromkeys(PARTS, texts)
    choices["tags"] = [name for name, node in fields.items() if isinstance(node, dict)]
    choices["each"] = [] if sample is None else lists_in(sample)

    def option(name: str) -> tuple[str, str]:
        example = shorten(text_of(fields.get(name, "")), 40)
        return name, f"{name} · {example}" if example else name

    def control(name: str, label: str, hint: str) -> Control:
        value, error = values[name], capfirst(preview.errors.get(name, ""))
        hint = "The sample has nothing here." if name in preview.absent else hint
        if name not in choices:
            return Control(name, label, value, hint, error)
        # The nearest to the top, where there are too many to list.
        nearest = sorted(choices[name], key=lambda each: each.count("."))[:_MOST_CHOICES]
        names = sorted({*nearest, value} - {""})
        return Control(name, label, value, hint, error, list(map(option, names)))

    return control("each", *_EACH), {
        heading: [control(name, *words) for name, words in section.items()]
        for heading, section in _SECTIONS.items()
    }
