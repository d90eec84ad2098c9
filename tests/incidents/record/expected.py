"""What a project should hold, worked out the plain way, for the state machine to hold it to."""

from collections import defaultdict
from dataclasses import dataclass, field
from uuid import UUID


@dataclass
class Fact:
    home: UUID
    kind: str
    text: str
    # Deleted or dropped by itself, and not just with its incident.
    retired: bool = False
    replaced_by: UUID | None = None
    copy_of: UUID | None = None
    corrected: bool = False


@dataclass
class Incident:
    key: str
    title: str
    # The fix as its source last gave it, and the fact that it became.
    filed_fix: str
    filed_fix_id: UUID
    imported: bool = False
    merged_into: UUID | None = None
    deleted: bool = False


@dataclass
class Expected:
    incidents: dict[UUID, Incident] = field(default_factory=dict)
    facts: dict[UUID, Fact] = field(default_factory=dict)
    # (fix, incident, the attempt's entry or None) -> whether it worked
    reuses: dict[tuple, bool] = field(default_factory=dict)
    links: set[tuple[UUID, UUID]] = field(default_factory=set)

    def holder(self, incident):
        while into := self.incidents[incident].merged_into:
            incident = into
        return incident

    def stands(self, incident):
        return not self.incidents[self.holder(incident)].deleted

    def standing(self):
        return [pk for pk in self.incidents if self.holder(pk) == pk and self.stands(pk)]

    def is_shown(self, pk):
        fact = self.facts[pk]
        return not fact.retired and not fact.replaced_by and self.stands(fact.home)

    def shown(self, **wanted):
        return [
            pk
            for pk, fact in self.facts.items()
            if self.is_shown(pk) and all(getattr(fact, k) == v for k, v in wanted.items())
        ]

    def fixes(self):
        return self.shown(kind="fix", copy_of=None)

    def merged(self):
        return [pk for pk, incident in self.incidents.items() if incident.merged_into]

    def deleted(self):
        return [pk for pk, incident in self.incidents.items() if incident.deleted]

    def unmerged(self, *, imported):
        return [
            pk for pk, i in self.incidents.items() if i.imported == imported and not i.merged_into
        ]

    def restorable(self):
        return [pk for pk, f in self.facts.items() if not f.replaced_by and not self.is_shown(pk)]

    def last_successor(self, pk):
        while successor := self.facts[pk].replaced_by:
            pk = successor
        return pk

    def entries(self):
        """Each standing incident's facts. One that was replaced shows as what replaced it."""
        entries = defaultdict(dict)
        for pk, fact in self.facts.items():
            if self.stands(fact.home) and self.is_shown(last := self.last_successor(pk)):
                entries[self.holder(fact.home)][last] = self.facts[last].text
        return entries

    def track_record(self, fix):
        places = {True: {self.holder(self.facts[fix].home)}, False: set()}
        for (reused, incident, entry), worked in self.reuses.items():
            is_live = entry is None or self.is_shown(entry) or self.last_successor(entry) == fix
            if reused == fix and is_live and self.stands(incident):
                places[worked].add(self.holder(incident))
        return len(places[True]), len(places[False])

    def related(self, incident):
        pairs = [{self.holder(end) for end in link} for link in self.links]
        return {end for pair in pairs if incident in pair for end in pair if self.stands(end)} - {
            incident
        }

    def copies(self, fix):
        wanted = (fix, "fix", self.facts[fix].text)
        return [f for f in self.facts.values() if (f.copy_of, f.kind, f.text) == wanted]

    def reword(self, pk, text):
        for fact in (self.facts[pk], *self.copies(pk)):
            fact.text = text

    def replace(self, pk, successor):
        for copy in self.copies(pk):
            if not (copy.retired or copy.replaced_by) and self.stands(copy.home):
                copy.replaced_by = successor
        self.facts[pk].replaced_by = successor
