"""Which restricted incidents an actor must not see. Every scoped queryset leaves them out."""

from collections.abc import Collection
from typing import Any, TypeVar
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Q, QuerySet

from accounts.actor import Actor
from accounts.models import Project
from foundation.errors import Conflict
from foundation.rows import fetch
from memory.access_log import AUTOMATIC
from memory.models import Access, Memory, Thread

Rows = TypeVar("Rows", bound=QuerySet[Any])
Hidden = Collection[UUID]

_NOT_NAMED_IN = """
    SELECT id FROM memory_thread WHERE project_id = %s AND restricted AND NOT EXISTS (
        SELECT FROM memory_clearance JOIN accounts_membership AS member ON member.id = member_id
        WHERE thread_id = memory_thread.id AND user_id = %s
    )
"""


def may_be_cleared(actor: Actor) -> bool:
    """Not an agent, whoever's key it holds; and not in Slack, where others read the answer."""
    return actor.is_person and actor.channel in ("web", "api")


def hidden_from(actor: Actor) -> Hidden:
    """The ids of those threads. An actor lasts for one request or job, and asks once."""
    if "hidden" not in actor.memo:
        user = actor.user.pk if actor.user and may_be_cleared(actor) else None
        sees_all = user and actor.can_lead
        actor.memo["hidden"] = () if sees_all else _not_named_in(actor.project, user)
    hidden: Hidden = actor.memo["hidden"]
    return hidden


def restricted_in(project: Project) -> Hidden:
    return _not_named_in(project, None)


def _not_named_in(project: Project, user_id: int | None) -> Hidden:
    return frozenset(pk for (pk,) in fetch(_NOT_NAMED_IN, project.pk, user_id))


def screened(actor: Actor, rows: Rows, *thread_columns: str) -> Rows:
    """Without the rows that name a hidden thread in any of these columns."""
    if hidden := hidden_from(actor):
        for column in thread_columns:
            rows = rows.exclude(**{f"{column}__in": hidden})
    return rows


def hidden_facts(hidden: Hidden) -> QuerySet[Any, UUID]:
    return Memory.objects.filter(thread__in=hidden).values_list("pk", flat=True)


def is_restricted(fact: Memory) -> bool:
    return fact.thread is not None and fact.thread.restricted


def check_stays_within(fact: Memory, thread_id: UUID | None) -> None:
    """Before another thread is made to rest on a fact, and so to show it."""
    if fact.thread and fact.thread.restricted and fact.thread_id != thread_id:
        raise Conflict(
            f"{fact.thread.label} is restricted, so nothing outside it can use its facts."
        )


def hidden_revisions(hidden: Hidden) -> Q:
    """A fact may have lain in another thread, before a merge or after one."""
    return Q(thread__in=hidden) | Q(memory__thread__in=hidden)


def entries_about(hidden: Hidden) -> Q:
    """The entries of the access log that served or named these threads, or may quote them."""
    # An automatic search is made of a closeout's words, and does not say of which.
    about = Q(thread_ids__overlap=list(hidden)) | Q(filters__has_key=AUTOMATIC)
    about |= Q(memory_ids__overlap=ArraySubquery(hidden_facts(hidden)))
    names = Thread.objects.filter(pk__in=hidden).values_list("pk", "label", "conversation_id")
    for name in (str(name) for each in names for name in each):
        about |= Q(filters__contains={"exclude_thread": name})
        about |= Q(filters__contains={"conversation_id": name})
    return about


def open_searches(project: Project, within: UUID | None = None) -> QuerySet[Access]:
    """Those whose words all may read, or all who see the thread `within`."""
    log = Access.objects.filter(project=project)
    restricted = [pk for pk in restricted_in(project) if pk != within]
    return log.exclude(entries_about(restricted)) if restricted else log
