from django.db.models import Max

from incidents.models import Incident
from incidents.record.queries import all_incidents_in
from memory.models import Thread
from memory.store.changes import Change


def new_incident(change: Change, thread: Thread | None = None) -> Incident:
    """An unsaved incident with the next number; given a thread, that thread as an incident."""
    number = (all_incidents_in(change.actor.project).aggregate(last=Max("number"))["last"] or 0) + 1
    # A team may name conversations after its own tickets, and one name must mean one thread.
    others = Thread.objects.filter(project=change.actor.project).exclude(
        pk__in=[thread.pk] if thread else []
    )
    while others.filter(conversation_id=f"INC-{number}").exists():
        number += 1
    inherited = Thread._meta.concrete_fields if thread else ()
    incident = Incident(**{column.attname: getattr(thread, column.attname) for column in inherited})
    incident.thread_ptr_id = incident.id
    incident.number, incident.label = number, f"INC-{number}"
    incident.project = change.actor.project
    # Otherwise Django would insert the thread's row a second time.
    incident._state.adding = not incident.revision
    return incident
