"""Every read of runbooks starts here, from the actor's project."""

import re
from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from foundation.errors import NotFound
from foundation.lookup import as_uuid
from incidents.models import Runbook
from incidents.runbooks.schemas import RunbookQuery
from memory.access_log import log_read
from memory.audit.risks import LAST_REVIEW, RUNBOOK_STALE_AFTER
from memory.facts.queries import facts_of
from memory.models import ServiceAlias, State
from memory.text.normalise import service_key

RunbookName = UUID | str | int


def runbooks_of(actor: Actor) -> QuerySet[Runbook]:
    rows = Runbook.objects.filter(project=actor.project, fact__purged=False)
    return rows.select_related("fact", "project")


def runbooks_in_force() -> QuerySet[Runbook]:
    """The caller narrows them to a project, or to ids that a project's own rows hold."""
    rows = Runbook.objects.filter(fact__state=State.CURRENT, fact__purged=False)
    return rows.exclude(fact__expires_at__lte=timezone.now()).select_related("fact__project")


def find_runbook(actor: Actor, name: RunbookName, *, include_deleted: bool = False) -> Runbook:
    """By id, number or label."""
    number = re.fullmatch(r"(?i)(?:RB-)?([0-9]{1,9})", str(name))
    named = Q(number=number[1]) if number else Q(pk=as_uuid(str(name)))
    found = runbooks_of(actor).filter(named).first()
    if found is None or (found.fact.state == State.DELETED and not include_deleted):
        raise NotFound("No such runbook.")
    return found


def get_runbook(actor: Actor, name: RunbookName, *, include_deleted: bool = False) -> Runbook:
    """The logged read."""
    runbook = find_runbook(actor, name, include_deleted=include_deleted)
    log_read(actor, "get runbook", [runbook.fact])
    return runbook


def filter_runbooks(actor: Actor, query: RunbookQuery) -> QuerySet[Runbook]:
    rows = runbooks_of(actor).filter(fact__state__in=query.state or [State.CURRENT])
    if query.contains:
        words = query.contains
        rows = rows.filter(Q(fact__text__icontains=words) | Q(alerts__icontains=words))
    if query.service:
        keys = names_of_service(actor.project.pk, query.service)
        rows = rows.filter(pk__in=_naming(rows, "services", keys))
    if query.alert:
        rows = rows.filter(pk__in=_naming(rows, "alerts", {service_key(query.alert)}))
    if query.stale:
        long_ago = timezone.now() - RUNBOOK_STALE_AFTER
        stale = facts_of(actor).alias(seen=LAST_REVIEW).filter(Q(seen__lt=long_ago))
        rows = rows.filter(fact__in=stale.values("pk"))
    return rows.order_by("number")


def _naming(rows: QuerySet[Runbook], column: str, keys: set[str]) -> list[UUID]:
    return [pk for pk, names in rows.values_list("pk", column) if names_any(names, keys)]


def names_any(names: Iterable[str], keys: set[str]) -> bool:
    return any(service_key(name) in keys for name in names)


def names_of_service(project_id: UUID, name: str) -> set[str]:
    """The key of this name, and of every other that the service has had."""
    key = service_key(name)
    aliases = ServiceAlias.objects.filter(project=project_id, service__aliases__key=key)
    return {key, *aliases.values_list("key", flat=True)}
