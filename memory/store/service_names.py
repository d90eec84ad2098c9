"""Renames and merges services. A name, once known, keeps leading to its service."""

from dataclasses import replace
from uuid import UUID

from django.db.models import QuerySet

from accounts.actor import Actor, Right
from foundation.done import Done
from foundation.errors import Conflict, Invalid
from foundation.lookup import find
from foundation.scrubbing import scrub
from memory.facts.queries import all_facts_in, facts_of, threads_of
from memory.facts.services import all_services_of, find_service
from memory.models import Revision, Service, ServiceAlias, Thread, ThreadRevision
from memory.search.index import index_facts, index_thread
from memory.store.changes import Change, begin_change
from memory.text.normalise import service_key


def _service(actor: Actor, service_id: UUID) -> Service:
    return find(all_services_of(actor), service_id, "service")


def _unmerged(service: Service) -> Service:
    if service.merged_into:
        raise Conflict(f"{service.name} was merged into {service.merged_into.name}.")
    return service


def add_alias(actor: Actor, service_id: UUID, name: str) -> Done[Service]:
    actor.require(Right.LEAD)
    name = scrub(name)
    with begin_change(actor, "name service") as change:
        service = _unmerged(_service(actor, service_id))
        holder = find_service(actor.project, name)
        if holder is None:
            service.aliases.create(project=actor.project, name=name, key=service_key(name))
        elif holder != service:
            raise Conflict(f"belongs to {holder.name}; merge the two instead", field="name")
        return replace(change.done(service), changed=holder is None)


def rename_service(actor: Actor, service_id: UUID, name: str) -> Done[Service]:
    """The old name stays as an alias, so renaming back undoes this."""
    with begin_change(actor, "rename service", bulk=True) as change:
        aliased = add_alias(actor, service_id, name)
        service = aliased.value
        old_name, service.name = service.name, scrub(name)
        service.save(update_fields=["name"])
        index_facts(list(facts_of(actor).filter(service=service)), change.at, bulk=True)
        for thread in threads_of(actor).filter(service=service):
            index_thread(thread, change.at, bulk=True)
        return replace(aliased, changed=service.name != old_name)


def merge_services(actor: Actor, source_id: UUID, target_id: UUID) -> Done[Service]:
    actor.require(Right.LEAD)
    with begin_change(actor, "merge services", bulk=True) as change:
        source, target = (_unmerged(_service(actor, each)) for each in (source_id, target_id))
        if source == target:
            raise Invalid("a service cannot be merged into itself", field="into")
        aliases = [str(alias) for alias in source.aliases.values_list("pk", flat=True)]
        source.merged_into = target
        source.merge_record = {"change": str(change.id), "aliases": aliases}
        source.save()
        source.aliases.update(service=target)
        _reassign(change.because(f"{source.name} was merged into {target.name}"), source, target)
        return change.done(target)


def unmerge_service(actor: Actor, source_id: UUID) -> Done[Service]:
    """What the merge moved goes back; what was written since stays with the target."""
    actor.require(Right.LEAD)
    with begin_change(actor, "unmerge services", bulk=True) as change:
        source = _service(actor, source_id)
        if source.merged_into is None:
            raise Conflict(f"{source.name} has not been merged.")
        target, record = _unmerged(source.merged_into), source.merge_record
        ServiceAlias.objects.filter(service=target, pk__in=record["aliases"]).update(service=source)
        source.merged_into, source.merge_record = None, {}
        source.save()
        _reassign(change, target, source, only_from=UUID(record["change"]))
        return change.done(source)


def _reassign(change: Change, old: Service, new: Service, only_from: UUID | None = None) -> None:
    facts = all_facts_in(change.actor.project).filter(service=old)
    threads = Thread.objects.filter(service=old)
    if only_from:
        facts = facts.filter(pk__in=_touched(Revision.objects.all(), "memory", only_from))
        threads = threads.filter(pk__in=_touched(ThreadRevision.objects.all(), "thread", only_from))
    for thread in threads:
        thread.service = new
        change.save_thread(thread)
    moved = list(facts)
    for fact in moved:
        fact.service = new
    change.save(*moved)


def _touched(
    revisions: QuerySet[Revision] | QuerySet[ThreadRevision], owner: str, change_id: UUID
) -> list[UUID]:
    return list(revisions.filter(change_id=change_id).values_list(owner, flat=True))
