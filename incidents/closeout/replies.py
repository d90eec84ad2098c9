from uuid import UUID

from foundation.done import Done
from foundation.schema import Reply
from incidents.closeout.actions import Closed
from incidents.record.follow_ups import FollowUpOut, follow_ups_in, present_follow_ups
from incidents.record.replies import IncidentOut, nudges_for, present_incident


class ClosedOut(Reply):
    incident: IncidentOut
    follow_ups: list[FollowUpOut]
    nudges: list[str]
    notices: list[str]
    redacted: list[str]
    change_id: UUID


def present_closeout(done: Done[Closed]) -> ClosedOut:
    incident = present_incident(done.value.incident)
    # Asked of any closeout, even one that leaves its incident open.
    told = (*incident.entries, *incident.reused_fixes)
    incident.nudges = nudges_for({f.kind for f in told if f.id not in incident.dismissed_ids})
    return ClosedOut(
        incident=incident,
        follow_ups=present_follow_ups(list(follow_ups_in([incident.id]))),
        nudges=incident.nudges,
        notices=done.value.notices,
        redacted=done.redacted,
        change_id=done.change_id,
    )
