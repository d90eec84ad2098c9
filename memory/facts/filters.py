"""Which facts a list, a search or a deletion is about."""

import re
from datetime import datetime
from typing import Annotated, Any, ClassVar, Self
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import BooleanField, Func, Q
from django.utils import timezone
from pydantic import AliasChoices, Field, PrivateAttr

from foundation.days import at_or_after, earlier_than
from foundation.durations import Duration, parse_duration
from foundation.lookup import as_uuid
from foundation.schema import COMMAS, AsOf, Bound, Input, Name
from memory.facts.topics import GOTCHA, Topics
from memory.models import Kind, Origin, ServiceAlias, State
from memory.text.normalise import service_key

SCOPE_IDS = ("user_id", "agent_id", "app_id", "run_id")


class FactFilter(Input):
    """Filters are ANDed; a list matches any of its values."""

    service: Name | None = None
    environment: Name | None = None
    kind: Annotated[list[Kind], COMMAS] = Field([], validation_alias=AliasChoices("kind", "kinds"))
    topics: Topics = []
    exclude_topics: Topics = []
    state: Annotated[list[State], COMMAS] = Field([], description="By default, current.")
    after: Bound | None = Field(None, description="Occurred at or after this time.")
    before: Bound | None = Field(None, description="Occurred before this time.")
    recent: Duration | None = Field(None, description="Occurred within, say, 24h or 1 week.")
    conversation_id: Name | None = Field(
        None,
        validation_alias=AliasChoices("conversation_id", "thread"),
        description="A thread's conversation id, its id, or a label such as INC-42.",
    )
    exclude_thread: UUID | None = None
    user_id: Name | None = None
    agent_id: Name | None = None
    app_id: Name | None = None
    run_id: Name | None = None
    awaiting_verification: bool = Field(False, description="An agent asked a lead to verify it.")
    include_expired: bool = False
    as_of: AsOf | None = Field(
        None, description="The memory as it stood then; a day is taken whole."
    )

    of_runbooks: ClassVar[bool] = False

    _extra: Q = PrivateAttr(default_factory=Q)
    _extra_on_threads: Q | None = PrivateAttr(default_factory=Q)
    _notes: dict[str, Any] = PrivateAttr(default_factory=dict)

    def narrowed(self, condition: Q, on_threads: Q | None = None) -> Self:
        """A copy with one more condition, on columns that Memory and Revision share.

        Titles are still searched only if `on_threads` says the same of Thread rows.
        """
        copy, earlier = self.model_copy(), self._extra_on_threads
        copy._extra = self._extra & condition
        if condition:
            copy._extra_on_threads = None
            if earlier is not None and on_threads is not None:
                copy._extra_on_threads = earlier & on_threads
        return copy

    def noted(self, notes: dict[str, Any]) -> Self:
        """A copy that tells the log, in redacted JSON, what a gateway narrowed it by."""
        copy = self.model_copy()
        copy._notes = self._notes | notes
        return copy

    @property
    def notes(self) -> dict[str, Any]:
        return self._notes

    def chosen(self) -> dict[str, Any]:
        """The filters in use, as JSON."""
        fields = set(FactFilter.model_fields)
        return self.model_dump(mode="json", include=fields, exclude_defaults=True)

    @property
    def is_narrowed(self) -> bool:
        """By a condition that none of its fields shows."""
        return bool(self._extra)

    @property
    def narrows(self) -> bool:
        """Whether it picks some of the current facts rather than all of them."""
        widening = {"state", "include_expired", "as_of"}
        return self.is_narrowed or bool(self.chosen().keys() - widening)

    def condition(self, *, recall: bool = False) -> Q:
        """For Memory or Revision rows.

        `recall` leaves out lapsed hypotheses, and takes a fact without a service to be of one that
        it names. A deletion must never guess so.
        """
        return Q(*self.conditions(recall=recall).values())

    def conditions(self, *, recall: bool = False) -> dict[str, Q]:
        """Each condition under the name of the filter that sets it."""
        now = self.as_of or timezone.now()
        found = self._shared_conditions("thread__", now)
        is_runbook = Q(origin=Origin.RUNBOOK)
        found["origin"] = is_runbook if self.of_runbooks else ~is_runbook
        if recall and self.service:
            found["service"] |= Q(service=None, text__iregex=naming_pattern(self.service))
        if self.kind:
            found["kind"] = Q(kind__in=self.kind)
        if GOTCHA in self.topics:
            found["topics"] |= Q(kind__in=[Kind.GOTCHA, Kind.WARNING_SIGN])
        for name in SCOPE_IDS:
            if value := getattr(self, name):
                found[name] = Q(**{name: value})
        if self.awaiting_verification:
            found["awaiting_verification"] = ~Q(verification_asked_by="")
        if not self.include_expired:
            found["expiry"] = Q(expires_at=None) | Q(expires_at__gt=now)
        if recall and Kind.HYPOTHESIS not in self.kind and not self.conversation_id:
            found["lapsed"] = Q(lapsed=False)
        if self._extra:
            found["other"] = self._extra
        return found

    def thread_condition(self) -> Q | None:
        """For Thread rows, found by their title; None where only facts can meet the filter."""
        of_facts = any(getattr(self, n) for n in ("kind", "awaiting_verification", *SCOPE_IDS))
        if of_facts or self.of_runbooks or self._extra_on_threads is None:
            return None
        shared = self._shared_conditions("", self.as_of or timezone.now())
        return Q(*shared.values()) & self._extra_on_threads

    def _shared_conditions(self, thread: str, now: datetime) -> dict[str, Q]:
        found = {"state": Q(state__in=self.state or [State.CURRENT])}
        if self.service:
            found["service"] = service_condition(self.service)
            if self.as_of:
                found["service"] |= service_condition(self.service, "service__merged_into")
        if self.environment:
            found["environment"] = Q(environment__iexact=self.environment)
        if self.topics:
            found["topics"] = Q(topics__overlap=self.topics)
        if self.exclude_topics:
            found["exclude_topics"] = ~Q(topics__overlap=self.exclude_topics)
        if self.after:
            found["after"] = at_or_after("occurred_at", self.after)
        if self.before:
            found["before"] = earlier_than("occurred_at", self.before)
        if self.recent:
            found["recent"] = Q(occurred_at__gte=now - parse_duration(self.recent))
        if self.conversation_id:
            found["conversation_id"] = thread_called(self.conversation_id, thread)
        if self.exclude_thread:
            found["exclude_thread"] = ~Q(**{f"{thread}id": self.exclude_thread})
        return found


class RunbookFilter(FactFilter):
    """Every other filter leaves runbooks out."""

    of_runbooks: ClassVar[bool] = True


def service_condition(name: str, column: str = "service") -> Q:
    """Rows of the service with this name or alias. The caller's queryset sets the project."""
    aliases = ServiceAlias.objects.filter(key=service_key(name))
    # Unlike IN, this can use an index beside an OR.
    return Q(_IsAny(column, ArraySubquery(aliases.values("service"))))


class _IsAny(Func):
    template, arg_joiner, output_field = "%(expressions)s)", " = ANY(", BooleanField()


def naming_pattern(name: str) -> str:
    """Finds a service's name in text, with any separators. Python and PostgreSQL read it alike."""
    letters = (each if each.isalnum() else re.escape(each) for each in service_key(name))
    return f"(?<![A-Za-z0-9]){'[-_ ]?'.join(letters)}(?![A-Za-z0-9])"


def thread_called(name: str | UUID, prefix: str = "") -> Q:
    called = Q(**{f"{prefix}conversation_id": str(name)})
    called |= Q(**{f"{prefix}label": str(name)})
    if uuid := as_uuid(name):
        called |= Q(**{f"{prefix}id": uuid})
    return called
