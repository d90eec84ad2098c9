"""Problems that have come back while what would have prevented them was still to do."""

from collections import defaultdict
from datetime import datetime

from pydantic import Field

from accounts.actor import Actor
from foundation.schema import Reply
from incidents.models import FollowUp
from incidents.record.follow_ups import FollowUpOut, follow_ups_of, present_follow_ups
from incidents.record.queries import load_incidents
from incidents.synthesis.patterns.queries import all_groups
from incidents.synthesis.patterns.replies import typical_title
from precedent_client.phrases import counted


class Unheeded(Reply):
    title: str = Field(description="That of the pattern.")
    incident_number: int = Field(description="Of its latest incident, which leads to the pattern.")
    came_back_as: list[str] = Field(description="The incidents since the oldest open follow-up.")
    last_seen: datetime
    follow_ups: list[FollowUpOut]

    @property
    def sentence(self) -> str:
        times, undone = len(self.came_back_as), len(self.follow_ups)
        back = "once" if times == 1 else counted(times, "time")
        return f"Came back {back} with {counted(undone, 'follow-up')} still open"


def unheeded_follow_ups(actor: Actor) -> list[Unheeded]:
    """The problem that came back most often comes first."""
    undone = defaultdict(list)
    for row in follow_ups_of(actor).filter(status=FollowUp.Status.OPEN):
        undone[row.fact.thread_id].append(row)
    groups = [g for g in (all_groups(actor) if undone else ()) if undone.keys() & g.members[:-1]]
    incidents = load_incidents([actor.project.pk], [pk for each in groups for pk in each.members])
    found = []
    for group in groups:
        members = [incidents[pk] for pk in group.members]
        earlier = [each for each in members if each.occurred_at < group.last_seen]
        if owing := [each for each in earlier if each.pk in undone]:
            found.append(
                Unheeded(
                    title=group.name or typical_title(members),
                    incident_number=members[-1].number,
                    came_back_as=[m.label for m in members if m.occurred_at > owing[0].occurred_at],
                    last_seen=group.last_seen,
                    follow_ups=present_follow_ups([r for each in owing for r in undone[each.pk]]),
                )
            )
    return sorted(found, key=lambda each: (len(each.came_back_as), each.last_seen), reverse=True)
