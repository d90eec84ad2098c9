"""Finds or creates the service that a name or a text means."""

import re
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.actor import Actor
from accounts.models import Project
from foundation.rows import fetch
from memory.facts.screen import hidden_from
from memory.models import Memory, Service, ServiceAlias, Thread
from memory.text.normalise import service_key

_ALIASES = "SELECT key, service_id FROM memory_servicealias WHERE project_id = %s"
_IN_USE = """
    SELECT EXISTS (SELECT FROM memory_thread WHERE service_id = %s AND state <> 'deleted')
        OR EXISTS (SELECT FROM memory_memory WHERE service_id = %s AND state <> 'deleted')
"""
_WORD = re.compile(r"[^\W_]+(?:[./][^\W_]+)*")
_LONGEST_NAME_IN_WORDS = 5
_CHARACTERS_READ = 4000


def hidden_services(actor: Actor) -> QuerySet[Service]:
    """Those that only hidden incidents name."""
    hidden = hidden_from(actor)
    uses = ((Thread, "pk__in"), (Memory, "thread__in"))
    inside, outside = Q(), Q()
    for model, within in uses:
        rows = model.objects.filter(service=OuterRef("pk"))
        inside |= Q(Exists(rows.filter(**{within: hidden})))
        outside |= Q(Exists(rows.exclude(**{within: hidden})))
    return Service.objects.filter(inside, ~outside, project=actor.project)


def all_services_of(actor: Actor) -> QuerySet[Service]:
    """Merged ones too."""
    services = Service.objects.filter(project=actor.project)
    return services.exclude(pk__in=hidden_services(actor)) if hidden_from(actor) else services


def find_service(project: Project, name: str) -> Service | None:
    return Service.objects.filter(aliases__project=project, aliases__key=service_key(name)).first()


def ensure_service(project: Project, name: str) -> Service:
    """Call it inside a change, whose lock keeps two writers from making twins."""
    if service := find_service(project, name):
        return service
    service = Service.objects.create(project=project, name=name)
    ServiceAlias.objects.create(project=project, service=service, name=name, key=service_key(name))
    return service


def service_named_in(project: Project, text: str) -> Service | None:
    """The first service in use that the text names; of two that start alike, the longer."""
    aliases: dict[str, UUID] = dict(fetch(_ALIASES, project.pk))
    if not aliases:
        return None
    words = [service_key(word) for word in _WORD.findall(text[:_CHARACTERS_READ])]
    for start in range(len(words)):
        for length in range(_LONGEST_NAME_IN_WORDS, 0, -1):
            service_id = aliases.pop("".join(words[start : start + length]), None)
            if service_id and fetch(_IN_USE, service_id, service_id)[0][0]:
                return Service.objects.get(pk=service_id)
    return None


def resolve_service(project: Project, name: str | None, text: str) -> Service | None:
    return ensure_service(project, name) if name else service_named_in(project, text)
