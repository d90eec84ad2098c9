"""The runbooks that a query calls for: by an alert's name, or by their words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from foundation.rows import Reader
from incidents.models import Runbook
from incidents.runbooks.queries import names_any, names_of_service
from incidents.runbooks.replies import RunbookMatch, present_match
from memory.facts.filters import RunbookFilter, naming_pattern
from memory.facts.queries import load_facts
from memory.models import Memory
from memory.search.results import RunbookHit
from memory.text.normalise import service_key
from memory.text.runbooks import ALERT_NAME, outline_of

MOST_SHOWN = 2
# A second is shown only if it is about as good as the first.
_AS_GOOD = 0.08
_READ = 4000  # characters of the query
_OPENING = 120
_SHORTEST_NAME = 6
_RUNBOOKS = Reader(Runbook, defer=["as_imported", "source_name"])
_IN_FORCE = """
    project_id = %s AND EXISTS (
        SELECT FROM memory_memory WHERE id = fact_id AND state = 'current'
        AND coalesce(expires_at > %s, true)
    )
"""


@dataclass(frozen=True)
class Shelf:
    """The runbooks that a search may show."""

    runbooks: dict[UUID, Runbook]
    is_all: bool = True

    @classmethod
    def of(cls, project_id: UUID, service: str | None) -> "Shelf":
        """One that names no service may hold for any."""
        rows = _RUNBOOKS.where(_IN_FORCE, project_id, timezone.now())
        if service and rows:
            keys = names_of_service(project_id, service)
            rows = [row for row in rows if not row.services or names_any(row.services, keys)]
        return cls({row.pk: row for row in rows}, is_all=not service)

    @property
    def filter(self) -> RunbookFilter | None:
        wanted = Q() if self.is_all else Q(pk__in=list(self.runbooks))
        return RunbookFilter().narrowed(wanted) if self.runbooks else None

    def matches(self, query: str, hits: Sequence[RunbookHit]) -> list[tuple[Memory, RunbookMatch]]:
        """Those written for an alert that the query names leave no room for any other."""
        ranked = {hit.fact.pk: hit for hit in hits if hit.fact.pk in self.runbooks}
        named = self._for_alerts_in(query[:_READ])
        order = [*(pk for pk in ranked if pk in named), *(pk for pk in named if pk not in ranked)]
        unread = [pk for pk in order[:MOST_SHOWN] if pk not in ranked]
        facts = {fact.pk: fact for fact in load_facts(unread)} if unread else {}
        facts |= {pk: hit.fact for pk, hit in ranked.items()}
        found = []
        for pk in order[:MOST_SHOWN]:
            path = _place_of(named[pk], facts[pk], ranked.get(pk))
            why = f"It is written for the alert {named[pk]}."
            found.append(present_match(self.runbooks[pk], facts[pk], path, 1.0, why))
        others = [hit for hit in ranked.values() if not self._is_for_another_alert(hit, query)]
        for hit in [] if found else others[:MOST_SHOWN]:
            if not found or hit.score >= found[0].score - _AS_GOOD:
                runbook = self.runbooks[hit.fact.pk]
                found.append(present_match(runbook, hit.fact, hit.path, hit.score, hit.why))
        return [(facts[match.id], match) for match in found]

    def _is_for_another_alert(self, hit: RunbookHit, query: str) -> bool:
        """A system's alerts share most of their words, and call for quite different steps."""
        fired = ALERT_NAME.search(query[:_OPENING])
        is_unknown = fired is not None and fired[0] not in hit.fact.text
        is_sure = hit.score >= settings.STRONG_MATCH
        return is_unknown and not is_sure and bool(self.runbooks[hit.fact.pk].alerts)

    def _for_alerts_in(self, query: str) -> dict[UUID, str]:
        """Many services have a "HighErrorRate", so one that the query names settles it."""
        letters = service_key(query)

        def is_named(name: str) -> bool:
            return service_key(name) in letters and bool(re.search(_pattern(name), query))

        named = {
            pk: max(alerts, key=len)
            for pk, runbook in self.runbooks.items()
            if (alerts := [a for a in runbook.alerts if len(a) >= _SHORTEST_NAME and is_named(a)])
        }
        local = {a for pk, a in named.items() if any(map(is_named, self.runbooks[pk].services))}
        return {
            pk: alert
            for pk, alert in named.items()
            if alert not in local or any(map(is_named, self.runbooks[pk].services))
        }


def _pattern(name: str) -> str:
    return f"(?i){naming_pattern(name)}"


def _place_of(alert: str, fact: Memory, hit: RunbookHit | None) -> tuple[str, ...]:
    """The section that the alert heads; or else the one that matched, or that names it."""
    outline, pattern = outline_of(fact.text), re.compile(_pattern(alert))
    headed = (each.path for each in outline.sections[1:] if pattern.search(each.path[-1]))
    naming = (each.path for each in outline.sections if pattern.search(outline.own_text(each)))
    return next(headed, None) or (hit.path if hit else next(naming, ()))
