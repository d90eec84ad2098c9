"""All that a reader can see of a project, and how two such views differ."""

from incidents.record.queries import attempts_in, incidents_of, related_incidents
from incidents.record.replies import present_incidents
from incidents.services.queries import services_in_use
from memory.facts.queries import facts_of

# These move with every write, an undo included.
BOOKKEEPING = {"revision", "active_at", "use_count", "last_used_at"}


def seen_by(actor):
    current = list(incidents_of(actor).filter(state="current").order_by("number"))
    attempts = attempts_in([incident.pk for incident in current])
    lists = {name: {"__all__": BOOKKEEPING} for name in ("entries", "reused_fixes", "failed_fixes")}
    unseen = dict.fromkeys(BOOKKEEPING, True) | lists
    return {
        "incidents": {i.id: i.model_dump(exclude=unseen) for i in present_incidents(current)},
        "related": {i.pk: {r.incident.pk for r in related_incidents(actor, i)} for i in current},
        "attempts": set(attempts.values_list("pk", "outcome", "symptom__thread")),
        "services": set(services_in_use(actor).values_list("name", flat=True)),
        "lapsed": set(facts_of(actor).filter(state="current", lapsed=True)),
    }


def differences(one, other, path=""):
    """Where two nested values differ, since a comparison of the whole is unreadable."""
    if isinstance(one, list) and isinstance(other, list):
        one, other = dict(enumerate(one)), dict(enumerate(other))
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return [] if one == other else [f"{path}: {one} != {other}"]
    return [d for k in one | other for d in differences(one.get(k), other.get(k), f"{path}/{k}")]
