"""An incident's stored facts as the reader takes them."""

import re
from collections.abc import Sequence

from django.utils import timezone

from incidents.extract.summary import Entry, Weight
from incidents.models import Incident
from incidents.record.entries import entries_of, in_force
from incidents.record.summary import PART_KINDS, is_vouched_for
from memory.models import Basis, Memory, Origin, State
from memory.store.undo import UNDONE


def facts_to_read(incident: Incident) -> list[Memory]:
    return in_force(entries_of([incident])[incident.pk], timezone.now())


def is_document(incident: Incident) -> bool:
    """Whether it came as a file or with headings, and so may follow a template."""
    return "imported_from" in incident.details or bool(re.search(r"(?m)^#+ ", incident.filed_text))


def as_entries(incident: Incident, facts: Sequence[Memory]) -> list[Entry]:
    as_filed = Weight.LABELLED if incident.filed_text else Weight.TYPED
    as_filed = Weight.SECTION if is_document(incident) else as_filed

    def weight(fact: Memory) -> Weight:
        if is_vouched_for(fact):
            return Weight.TYPED
        if fact.basis == Basis.INFERRED:
            return Weight.INFERRED
        return as_filed if fact.origin in (Origin.FILED, Origin.PROSE) else Weight.TYPED

    return [Entry(fact.kind, fact.text, weight(fact)) for fact in facts]


def refused_in(incident: Incident) -> list[Entry]:
    """What people took out of it, or gave another kind. Its source may well still say it."""
    facts = Memory.objects.filter(thread=incident, purged=False)
    gone = facts.filter(state__in=[State.ARCHIVED, State.DELETED], kind__in=PART_KINDS.values())
    gone = gone.exclude(state=incident.state).exclude(state_reason=UNDONE)
    refused = list(gone.values_list("kind", "text"))
    for kind, text in facts.filter(edited_at__isnull=False).values_list("kind", "text"):
        refused += [(other, text) for other in PART_KINDS.values() if other != kind != "note"]
    return [Entry(kind, text, Weight.TYPED) for kind, text in refused]
