"""Restricts an incident to the leads and to named members, and lifts that again.

Readers are screened in `memory.facts.screen`. What is worked out once for all readers, such as
links, patterns, findings and track records, leaves a restricted incident out altogether.
"""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.actor import Actor, Right, display_name
from accounts.gate.idempotency import withdraw_replies
from accounts.log.entries import record
from accounts.log.events import Event
from accounts.models import Membership
from foundation.done import Done
from foundation.errors import Conflict, Invalid
from foundation.work.queue import Priority, enqueue
from incidents.models import Alert, Incident
from incidents.record.queries import IncidentName, surviving_incident
from incidents.record.schemas import Restriction
from memory.facts.queries import facts_of, survivor_of, threads_within
from memory.models import Access, Clearance, Compared, Link, Memory, Revision, State
from memory.store.changes import Change, begin_change
from memory.store.lifecycle import set_state

RESTRICT = "restrict"
_GIVEN_BACK = "What replaced it was withdrawn"


def named_members(incident: Incident) -> QuerySet[Membership]:
    named = Clearance.objects.filter(thread=incident).values("member")
    return Membership.objects.filter(pk__in=named).select_related("user").order_by("user__email")


def restrict_incident(actor: Actor, name: IncidentName, wanted: Restriction) -> Done[Incident]:
    """Whoever is at the scene may, since it cannot wait. Only a lead changes or lifts it."""
    with begin_change(actor, RESTRICT) as change:
        incident = surviving_incident(actor, name)
        if incident.restricted:
            raise Conflict(f"{incident.label} is restricted already.")
        restrict(change, incident, _members(actor, wanted.members))
        return change.done(incident)


def restrict(change: Change, incident: Incident, members: Iterable[Membership] = ()) -> None:
    actor = change.actor
    actor.require_person(Right.WRITE)
    if incident.restricted:
        return
    own = () if actor.can_lead else actor.project.memberships.filter(user=actor.user)
    family = _mark(change.because("Restricted"), incident, restricted=True)
    facts = Memory.objects.filter(thread__in=family)
    _name(family, {*members, *own})
    _take_in_titles(change, incident)
    hide_alert_searches(incident, Alert.objects.filter(incident__in=family))
    ends = [*family, *facts.values_list("pk", flat=True)]
    withdraw_replies(actor.project, ends)
    # No other incident may be left without its fix, which a fact in here had replaced.
    replaced = facts_of(actor).filter(superseded_by__in=facts).exclude(thread__in=family)
    set_state(change.because(_GIVEN_BACK), replaced, State.CURRENT)
    Link.objects.filter(Q(source_id__in=ends) | Q(target_id__in=ends), automatic=True).delete()
    record(actor, Event.INCIDENT_RESTRICTED, _in_words(incident))


def _take_in_titles(change: Change, incident: Incident) -> None:
    """A merge that was undone left its title in the other incident, as a deleted fact."""
    merges = incident.revisions.filter(snapshot__state=State.SUPERSEDED).values("change_id")
    made = facts_of(change.actor).filter(revisions__number=1, revisions__change_id__in=merges)
    for fact in made.filter(state=State.DELETED).exclude(thread=incident):
        fact.thread = incident
        change.save(fact)


def hide_alert_searches(incident: Incident, alerts: Iterable[Alert]) -> None:
    """They were made before the alert had an incident. Naming it hides them along with it."""
    made = Access.objects.filter(project=incident.project_id, channel="system", operation="recall")
    for alert in alerts:
        symptoms = {text[:200].strip() for text in alert.firings.values_list("text", flat=True)}
        since = made.filter(at__gte=alert.received_at).values_list("pk", "query")
        own = [pk for pk, query in since if any(symptom in query for symptom in symptoms)]
        made.filter(pk__in=own).update(filters={"exclude_thread": str(incident.pk)})


def change_members(actor: Actor, name: IncidentName, wanted: Restriction) -> Done[Incident]:
    with begin_change(actor, RESTRICT) as change:
        incident = _restricted(actor, name)
        _name(threads_within(actor.project.pk, incident.pk), _members(actor, wanted.members))
        record(actor, Event.RESTRICTION_CHANGED, _in_words(incident))
        change.threads.add(incident.pk)  # So that the trace hides this step too.
        return change.done(incident)


def lift_restriction(actor: Actor, name: IncidentName) -> Done[Incident]:
    with begin_change(actor, RESTRICT, "No longer restricted") as change:
        incident = _restricted(actor, name)
        family = _mark(change, incident, restricted=False)
        _name(family, ())
        facts = Memory.objects.filter(thread__in=family).values_list("pk", flat=True)
        _replace_again(change, facts)
        Compared.objects.filter(pk__in=facts).delete()
        enqueue("compare", facts, Priority.COMPARE, actor.project.pk)
        record(actor, Event.RESTRICTION_LIFTED, incident.label)
        return change.done(incident)


def _replace_again(change: Change, successors: QuerySet[Memory, UUID]) -> None:
    """The facts that came back only because of the restriction, unless reworded since."""
    replaced = Revision.objects.filter(superseded_by__in=successors)
    for then in replaced.order_by("memory_id", "-number").distinct("memory_id"):
        fact, successor = then.memory, then.superseded_by
        if (
            fact.revisions.filter(number=then.number + 1, reason=_GIVEN_BACK).exists()
            and (fact.state, fact.text) == (State.CURRENT, then.text)
            and successor
            and not successor.held_in
            and survivor_of(successor).state == State.CURRENT
        ):
            set_state(change.because(then.state_reason), [fact], State.SUPERSEDED, successor)


def restrict_for_merge(change: Change, source: Incident, target: Incident) -> None:
    """What is merged into a restricted incident is for the same people from then on."""
    if source.restricted and not target.restricted:
        raise Conflict(
            f"{source.label} is restricted and {target.label} is not. Restrict it first."
        )
    if source.restricted and set(named_members(source)) != set(named_members(target)):
        change.actor.require(Right.LEAD)
    if target.restricted:
        restrict(change, source)
        _name(threads_within(source.project_id, source.pk), list(named_members(target)))


def _restricted(actor: Actor, name: IncidentName) -> Incident:
    actor.require_person(Right.LEAD)
    if not (incident := surviving_incident(actor, name)).restricted:
        raise Conflict(f"{incident.label} is not restricted.")
    return incident


def _mark(change: Change, incident: Incident, *, restricted: bool) -> list[UUID]:
    """It, and the incidents that were merged into it. Saving them has the worker follow."""
    within = threads_within(incident.project_id, incident.pk)
    family = [incident, *Incident.objects.filter(pk__in=within).exclude(pk=incident.pk)]
    for each in family:
        each.restricted = restricted
        change.save_thread(each)
    return [each.pk for each in family]


def _name(thread_ids: Collection[UUID], members: Collection[Membership]) -> None:
    Clearance.objects.filter(thread__in=thread_ids).delete()
    Clearance.objects.bulk_create(
        Clearance(thread_id=thread, member=member) for thread in thread_ids for member in members
    )


def _members(actor: Actor, addresses: Collection[str]) -> set[Membership]:
    members = actor.project.memberships.select_related("user")
    known = {member.user.email.casefold(): member for member in members}
    if unknown := [address for address in addresses if address.casefold() not in known]:
        raise Invalid(f"{unknown[0]} is not a member of this project", field="members")
    return {known[address.casefold()] for address in addresses}


def _in_words(incident: Incident) -> str:
    names = [display_name(member.user) for member in named_members(incident)]
    return f"{incident.label}, to {', '.join(['the leads', *names])}"
