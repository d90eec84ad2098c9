"""An incident's stored facts as the reader takes them."""

import re
from collections.abc import Sequence
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from incidents.extract.summary import Entry, Weight
from incidents.models import Incident
from incidents.record.entries import entries_of, in_force
from incidents.record.places import Texts
from incidents.record.summary import NOTHING_CHOSEN, PART_KINDS, is_dismissed, is_vouched_for
from memory.models import Basis, Kind, Memory, Origin, Revision, State
from memory.store.undo import UNDONE


def facts_to_read(incident: Incident) -> list[Memory]:
    return in_force(entries_of([incident])[incident.pk], timezone.now())


def is_document(incident: Incident) -> bool:
    """Whether it came as a file or with headings, and so may follow a template."""
    return "imported_from" in incident.details or bool(re.search(r"(?m)^##+ ", incident.filed_text))


def as_entries(incident: Incident, facts: Sequence[Memory]) -> list[Entry]:
    homes, outdated = _other_homes(incident, facts), _outdated_quotes(facts)

    def weight(fact: Memory) -> Weight:
        home = homes.get(fact.pk, incident)
        if home != incident and is_dismissed(fact, home, NOTHING_CHOSEN):
            return Weight.VOID
        if is_vouched_for(fact):
            return Weight.TYPED
        if fact.basis == Basis.INFERRED:
            return Weight.VOID if fact in outdated else Weight.INFERRED
        if fact.origin not in (Origin.FILED, Origin.PROSE):
            return Weight.TYPED
        if is_document(home):
            return Weight.SECTION
        return Weight.LABELLED if home.filed_text else Weight.TYPED

    return [Entry(fact.kind, fact.text, weight(fact)) for fact in facts]


def _other_homes(incident: Incident, facts: Sequence[Memory]) -> dict[UUID, Incident]:
    """For facts that came with a merge, the incident that they were written in."""
    moved = Revision.objects.filter(memory__in=facts, number=1).exclude(thread=incident)
    written_in = dict(moved.values_list("memory", "thread"))
    homes = Incident.objects.in_bulk(set(written_in.values()) - {None})
    return {pk: homes[home] for pk, home in written_in.items() if home in homes}


def _outdated_quotes(facts: Sequence[Memory]) -> list[Memory]:
    """Inferred facts whose source has since been corrected, and no longer says them."""
    if not (edited := [fact for fact in facts if fact.edited_at]):
        return []
    said = Texts(list(Revision.objects.filter(memory__in=edited).values_list("text", flat=True)))
    says = Texts([fact.text for fact in facts if fact.basis != Basis.INFERRED])
    inferred = (fact for fact in facts if fact.basis == Basis.INFERRED)
    return [f for f in inferred if said.places_of(f.text) and not says.places_of(f.text)]


def refused_in(incident: Incident) -> list[Entry]:
    """What people took out of it, or gave another kind. Its source may well still say it.

    A purged pick has no words left to know it by, and its blank text refuses every sentence.
    """
    facts = Memory.objects.filter(thread=incident)
    gone = facts.filter(state__in=[State.ARCHIVED, State.DELETED], kind__in=PART_KINDS.values())
    gone = gone.exclude(state=incident.state).exclude(state_reason=UNDONE)
    refused = list(gone.filter(purged=False).values_list("kind", "text"))
    picks = gone.filter(~Q(basis=Basis.STATED), purged=True)
    refused += [(kind, "") for kind in picks.values_list("kind", flat=True)]
    edited = facts.filter(edited_at__isnull=False, purged=False)
    for kind, text, was in edited.values_list("kind", "text", "revisions__kind").distinct():
        others = [was] if kind == Kind.NOTE else PART_KINDS.values()
        refused += [(other, text) for other in others if other != kind]
    return [Entry(kind, text, Weight.TYPED) for kind, text in refused]
