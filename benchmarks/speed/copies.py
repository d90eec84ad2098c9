"""Copies a project's first records in SQL, since writing a million facts would take hours."""

from django.db import connection, transaction

from incidents.models import Incident
from memory.models import Memory, Passage, Revision, Thread, ThreadRevision

_THREADS = "(SELECT id FROM original_threads)"
_FACTS = "(SELECT id FROM original_facts)"
_ORIGINALS = {
    Thread: f"id IN {_THREADS}",
    Incident: f"thread_ptr_id IN {_THREADS}",
    ThreadRevision: f"thread_id IN {_THREADS}",
    Memory: f"id IN {_FACTS}",
    Revision: f"memory_id IN {_FACTS}",
    Passage: "id IN (SELECT id FROM original_passages)",
}
_MARK = "' copy' || %(copy)s || 'x'"
_LABEL = "'INC-' || (substr(label, 5)::int + %(copy)s * %(incidents)s)"
_CHANGED = {
    **{
        name: f"md5({name}::text || %(copy)s)::uuid"
        for name in ("id", "thread_ptr_id", "thread_id", "memory_id")
    },
    **{name: f"{name} || {_MARK}" for name in ("text", "title", "terms", "fingerprint")},
    **dict.fromkeys(("label", "conversation_id"), _LABEL),
    "snapshot": f"jsonb_set(snapshot, '{{title}}', to_jsonb((snapshot ->> 'title') || {_MARK}))",
    "occurred_at": "occurred_at + %(copy)s * %(span)s",
}
_RENUMBERED = {"number": "number + %(copy)s * %(incidents)s"}


def add_copies(project_id, count, span):
    """Each copy's texts are marked, and its dates are `span` later than the last one's."""
    given = {"incidents": Incident.objects.filter(project=project_id).count(), "span": span}
    with connection.cursor() as cursor:
        for name, model in (("threads", Thread), ("facts", Memory), ("passages", Passage)):
            cursor.execute(
                f"DROP TABLE IF EXISTS original_{name}; CREATE TEMPORARY TABLE original_{name} AS "
                f"SELECT id FROM {model._meta.db_table} WHERE project_id = %s",
                [project_id],
            )
        cursor.execute("ANALYZE")
        for copy in range(1, count + 1):
            with transaction.atomic():
                for model, originals in _ORIGINALS.items():
                    cursor.execute(_insert(model, originals), given | {"copy": copy})


def _insert(model, originals):
    columns = [each.column for each in model._meta.local_concrete_fields if not each.db_returning]
    changed = _CHANGED | (_RENUMBERED if model is Incident else {})
    names = ", ".join(f'"{name}"' for name in columns)
    values = ", ".join(changed.get(name, f'"{name}"') for name in columns)
    table = model._meta.db_table
    return f"INSERT INTO {table} ({names}) SELECT {values} FROM {table} WHERE {originals}"
