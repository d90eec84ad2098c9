"""Lists of facts and incidents as CSV in which no cell can act as a formula."""

import re
from collections.abc import Iterator
from typing import IO
from uuid import UUID

from accounts.actor import Actor
from foundation.spreadsheets import Row, write_csv
from incidents.export.formats import INFERRED_MARK
from incidents.export.markdown import in_batches
from incidents.export.project_file import one_moment
from incidents.record.entries import entries_of
from incidents.record.follow_ups import as_lines
from incidents.record.queries import IncidentQuery
from incidents.record.summary import basis_of
from memory.access_log import log_read
from memory.facts.filters import FactFilter
from memory.facts.queries import matching
from memory.models import Basis, Kind, Memory, Revision

_KIND_COLUMNS = {
    Kind.SYMPTOM: "Symptoms",
    Kind.ROOT_CAUSE: "Root cause",
    Kind.FIX: "Fix",
    Kind.RULED_OUT: "Ruled out",
    Kind.WARNING_SIGN: "Warning signs",
    Kind.GOTCHA: "Gotchas",
    Kind.NEXT_STEP: "Next steps",
}


def write_facts_csv(actor: Actor, filters: FactFilter, file: IO[bytes]) -> None:
    log_read(actor, "export facts", [], filters=filters.chosen())
    with one_moment():
        write_csv(file, _fact_rows(actor, filters))


def write_incidents_csv(actor: Actor, query: IncidentQuery, file: IO[bytes]) -> None:
    log_read(
        actor, "export incidents", [], filters=query.model_dump(mode="json", exclude_unset=True)
    )
    with one_moment():
        write_csv(file, _incident_rows(actor, query))


def _fact_rows(actor: Actor, filters: FactFilter) -> Iterator[Row]:
    yield (
        *("Id", "Incident", "Incident title", "Kind", "Text", "Evidence", "Service", "Environment"),
        *("Topics", "State", "Occurred at", "Author", "Verified by", "Worked", "Failed", "Basis"),
    )
    rows = matching(actor, filters).order_by("-occurred_at", "recorded_at", "position")
    for row in rows.iterator(chunk_size=1000):
        fact = row.as_fact() if isinstance(row, Revision) else row
        thread = (fact.thread.label, fact.thread.title) if fact.thread else ("", "")
        yield (
            *(
                fact.pk,
                *thread,
                fact.kind,
                fact.text,
                fact.evidence,
                fact.service,
                fact.environment,
            ),
            *(", ".join(fact.topics), fact.state, fact.occurred_at, fact.author, fact.verified_by),
            *(fact.worked_count, fact.failed_count, fact.basis),
        )


def _incident_rows(actor: Actor, query: IncidentQuery) -> Iterator[Row]:
    yield (
        *("INC", "External id", "Title", "Occurred at", "Ended at", "Service", "Environment"),
        *("Severity", "Status", "Topics", *_KIND_COLUMNS.values(), "Source URL"),
    )
    for incidents in in_batches(actor, query):
        entries, follow_ups = entries_of(incidents), as_lines([each.pk for each in incidents])
        for incident in incidents:
            yield (
                *(incident.label, incident.external_id, incident.title, incident.occurred_at),
                *(incident.ended_at, incident.service, incident.environment, incident.severity),
                *(incident.status, ", ".join(incident.topics)),
                *(_joined(entries[incident.pk], kind, follow_ups) for kind in _KIND_COLUMNS),
                incident.source_url,
            )


def _joined(facts: list[Memory], kind: Kind, follow_ups: dict[UUID, str]) -> str:
    return "\n\n".join(follow_ups.get(f.pk) or _in_words(f) for f in facts if f.kind == kind)


def _in_words(fact: Memory) -> str:
    told = f"{fact.text} ({fact.evidence})" if fact.evidence else fact.text
    if basis_of(fact) != Basis.INFERRED:
        return told
    return INFERRED_MARK + re.sub(r"\n\s*\n", "\n", told)
