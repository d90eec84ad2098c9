"""Loads a project export into an empty project. The file is trusted no more than any upload."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from operator import itemgetter
from secrets import randbits
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, models
from django.template.defaultfilters import pluralize
from pydantic import TypeAdapter

from accounts.actor import Actor
from foundation.errors import Invalid
from foundation.lookup import as_uuid
from foundation.work.queue import Priority, enqueue
from incidents.export.catalogue import EXPORTED, Table
from incidents.export.leftovers import clear_leftovers, require_empty
from incidents.export.project_file import END
from incidents.models import Incident
from incidents.upgrade.jobs import CORRECT_RECORDS
from incidents.upgrade.reuses import record_reuses
from memory.facts.schemas import NewReference
from memory.models import FactFields, RowRevision, Thread, ThreadRevision
from memory.review.scope import comparable_facts
from memory.search.rebuild import index_project
from memory.store.changes import begin_change, snapshot

Line = dict[str, Any]

_TABLES = {table.name: table for table in EXPORTED}
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_AS_WRITTEN = {"text", "evidence", "title", "filed_text"}
_REFERENCES = TypeAdapter(list[NewReference])
_BATCH = 1000


def restore_project(actor: Actor, read: Callable[[], Iterable[Line]]) -> str:
    """All or nothing. `read` gives the export's lines, afresh each time. Returns what it held."""
    project = actor.project
    with begin_change(actor, "restore project", bulk=True):
        require_empty(project)
        loader = _Loader(actor)
        counts = loader.survey(read())
        clear_leftovers(project)
        try:
            loader.load(read())
        except (IntegrityError, DataError) as error:
            raise Invalid("The export is damaged: its rows repeat or lack a value.") from error
        index_project(project)
        enqueue(
            "summarise",
            Incident.objects.filter(project=project).values_list("pk", flat=True),
            Priority.SUMMARISE_BULK,
            project.pk,
        )
        if next(iter(read())).get("version") == 1:
            record_reuses(apps, project.pk)
            enqueue(CORRECT_RECORDS, [project.pk], Priority.LINK, project.pk)
            # Its findings are an earlier judge's.
            facts = comparable_facts().filter(project=project).values_list("pk", flat=True)
            enqueue("compare", facts, Priority.COMPARE_BULK, project.pk)
    held = [
        f"{counts[name]:,} {name}{pluralize(counts[name])}"
        for name in ("incident", "fact", "revision", "link")
    ]
    return ", ".join(held)


@dataclass
class _Loader:
    actor: Actor
    ids: dict[type[models.Model], set[str]] = field(default_factory=lambda: defaultdict(set))
    every_id: set[str] = field(default_factory=set)
    # Added to each id when the server has them already, as it does when a project is copied.
    shift: int = 0

    def survey(self, lines: Iterable[Line]) -> Counter[str]:
        counts: Counter[str] = Counter()
        stated = None
        for number, line in islice(enumerate(lines, 1), 1, None):
            if (kind := line.get("type")) == END:
                stated = line.get("counts")
                continue
            table, fields = _TABLES.get(str(kind)), line.get("fields")
            if table is None or not isinstance(fields, dict):
                raise Invalid(f"Line {number} is of a type that this server does not know.")
            if unknown := fields.keys() - table.columns.keys():
                raise Invalid(
                    f"Line {number} has a field unknown to this server: {min(unknown)[:80]}."
                )
            counts[table.name] += 1
            if (key := table.model._meta.pk.attname) in table.columns:
                if str(as_uuid(str(fields.get(key)))) != fields.get(key):
                    raise Invalid(f"Line {number} has no valid {key}.")
                self.ids[table.model].add(fields[key])
        if stated != counts:
            raise Invalid(
                "The export is incomplete: its last line is missing or counts other rows."
            )
        self.every_id = set().union(*self.ids.values())
        if any(self._is_taken(model, ids) for model, ids in self.ids.items()):
            self.shift = randbits(47) + 1
        return counts

    def _is_taken(self, model: type[models.Model], ids: set[str]) -> bool:
        return any(model._base_manager.filter(pk__in=some).exists() for some in _batches(ids))

    def load(self, lines: Iterable[Line]) -> None:
        numbered = enumerate(lines, 1)
        self._take_header(next(numbered)[1])
        rows = (
            (_TABLES[line["type"]], n, line["fields"])
            for n, line in numbered
            if line["type"] != END
        )
        for table, group in groupby(rows, itemgetter(0)):
            for some in _batches(self._instance(*row) for row in group):
                if not table.model._meta.parents:
                    table.model._base_manager.bulk_create(some)
                    continue
                for instance in some:
                    # Raw, so that only its own table is written: its thread has a line too.
                    instance.save_base(raw=True, force_insert=True)

    def _take_header(self, header: Line) -> None:
        project, url = self.actor.project, header.get("repository_url")
        if (
            isinstance(url, str)
            and re.fullmatch(r"https?://[\w.:-]+/[\w./~-]{1,500}", url)
            and not project.repository_url
        ):
            project.repository_url = url
            project.save(update_fields=["repository_url"])

    def _instance(self, table: Table, number: int, fields: Line) -> models.Model:
        values = {}
        try:
            for name, column in table.columns.items():
                if name in fields:
                    values[name] = self._value(column, fields[name], loose=name in table.loose_keys)
                elif not column.has_default() and not column.null:
                    raise ValueError
            name = "contents"
            instance = table.model(**values)
            self._check(instance, fields)
        except (ValidationError, ValueError, TypeError, AttributeError, LookupError, OverflowError):
            raise Invalid(f"Line {number} of the export has a bad value for {name}.") from None
        if table.owner == "project":
            instance.project = self.actor.project  # type: ignore[attr-defined]
        return instance

    def _value(self, column: Any, value: Any, *, loose: bool = False) -> Any:
        if value is None:
            if not column.null:
                raise ValueError
            return None
        if column.related_model is User:
            members = User.objects.filter(memberships__project=self.actor.project, email=value)
            return members.values_list("pk", flat=True).first()
        # No row may point out of the export, where another project's rows lie.
        if column.is_relation and value not in self.ids[column.related_model]:
            raise ValueError
        if loose and value not in self.every_id:
            raise ValueError
        if column.default in (list, dict) and not isinstance(value, column.default):
            raise ValueError
        if self.shift and column.name not in _AS_WRITTEN:
            value = self._shifted(value)
        value = column.to_python(value)
        if column.choices and value != column.default and value not in dict(column.choices):
            raise ValueError
        column.get_prep_value(value)
        return value

    def _check(self, instance: models.Model, fields: Line) -> None:
        if isinstance(instance, FactFields):
            _REFERENCES.validate_python(instance.references)
        if isinstance(instance, RowRevision):
            self._check_journal(fields)
        if isinstance(instance, ThreadRevision):
            model = {kind._meta.label: kind for kind in (Thread, Incident)}[instance.model]
            if fields["thread_id"] not in self.ids[model]:
                raise ValueError
            columns = {column.attname: column for column in model._meta.concrete_fields}
            allowed = snapshot(model())
            for name, value in fields["snapshot"].items():
                self._value(columns[name if name in allowed else ""], value)

    def _check_journal(self, fields: Line) -> None:
        """Undo writes what a line says, so it may name only the export's own rows."""
        model: Any = {table.label: table.model for table in EXPORTED}[fields["model"]]
        journal = model.JOURNAL
        parts = [(fields["key"], journal.key)]
        parts += [(fields[name], journal.values) for name in ("before", "after") if name in fields]
        for values, names in parts:
            if values.keys() != set(names):
                raise ValueError
            for name, value in values.items():
                self._value(model._meta.get_field(name), value, loose=name.endswith("id"))

    def _shifted(self, value: Any) -> Any:
        if isinstance(value, str):
            return _UUID.sub(lambda found: self._new_id(found[0]), value)
        if isinstance(value, dict):
            return {self._shifted(key): self._shifted(item) for key, item in value.items()}
        return [self._shifted(item) for item in value] if isinstance(value, list) else value

    def _new_id(self, old: str) -> str:
        """Only the last digits change, so rows that are ordered by id keep their order."""
        if old not in self.every_id:
            return old
        return f"{old[:24]}{(int(old[24:], 16) + self.shift) % 2**48:012x}"


def _batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    source = iter(items)
    while some := list(islice(source, _BATCH)):
        yield some
