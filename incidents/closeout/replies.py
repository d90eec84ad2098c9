from uuid import UUID

from foundation.done import Done
from foundation.schema import Reply
from incidents.closeout.actions import Closed
from incidents.record.replies import IncidentOut, nudges_for, present_incident


class ClosedOut(Reply):
    incident: IncidentOut
    nudges: list[str]
    notices: list[str]
    redacted: list[str]
    change_id: UUID


def present_closeout(done: Done[Closed]) -> ClosedOut:
    incident = present_incident(done.value.incident)
    # Asked of any closeout, even one that leaves its incident open.
    incident.nudges = nudges_for(
        {fact.kind for fact in (*incident.entries, *incident.reused_fixes)}
    )
    return ClosedOut(
        incident=incident,
        nudges=incident.nudges,
        notices=done.value.notices,
        redacted=done.redacted,
        change_id=done.change_id,
    )
