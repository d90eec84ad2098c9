"""What labels and tags say by convention: the service, the environment and the place."""

import re
from collections.abc import Mapping
from typing import Any

from incidents.alerts.payloads.values import line, storable

SERVICE = ("service", "service_name", "app", "application", "app_kubernetes_io_name")
ENVIRONMENT = ("environment", "env")
SEVERITY = ("severity", "priority")
_PLACES = {
    "region": ("region",),
    "cluster": (
        *("cluster", "cluster_name", "k8s_cluster_name"),
        *("kubernetes_cluster", "kube_cluster_name"),
    ),
    # Where Prometheus renamed a target's own label, `namespace` is only that of the exporter.
    "namespace": (
        *("exported_namespace", "namespace", "k8s_namespace_name"),
        *("kubernetes_namespace", "kube_namespace"),
    ),
}
_MOST_LABELS = 30


def first_of(labels: Mapping[str, str], names: tuple[str, ...]) -> str:
    return next((line(labels[name]) for name in names if labels.get(name)), "")


def place_of(labels: Mapping[str, str], service: str) -> dict[str, str]:
    # Without a service, the scrape job is all that says what is in trouble.
    job = {} if service else {"job": ("job",)}
    found = {name: first_of(labels, names) for name, names in (_PLACES | job).items()}
    return {name: value for name, value in found.items() if value}


def kept_labels(labels: Mapping[str, str]) -> dict[str, str]:
    return {line(key): line(labels[key]) for key in sorted(labels)[:_MOST_LABELS]}


def tags_as_labels(tags: Any) -> dict[str, str]:
    """From "env:prod,team:a", or a list of such tags, of pairs, or of names with values."""
    values: dict[str, list[str]] = {}
    for tag in tags.split(",") if isinstance(tags, str) else tags if isinstance(tags, list) else ():
        name, value = map(storable, _name_and_value(tag))
        if isinstance(name, str) and isinstance(value, str) and name.strip():
            values.setdefault(name.strip(), []).append(value.strip())
    return {name: ", ".join(dict.fromkeys(each)) for name, each in values.items()}


def _name_and_value(tag: Any) -> tuple[Any, Any]:
    if isinstance(tag, str):
        name, *value = re.split("[:=]", tag, maxsplit=1)
        return name, "".join(value)
    if isinstance(tag, dict):
        parts = {key.lower(): value for key, value in tag.items()}
        return parts.get("key", parts.get("name")), parts.get("value")
    return (tag[0], tag[1]) if isinstance(tag, list) and len(tag) == 2 else ("", "")
