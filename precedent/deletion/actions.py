"""Deletes a project with all that it holds, in one transaction."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import IntegrityError, OperationalError, connection, transaction
from django.db.models import F, UUIDField
from django.utils import timezone
from psycopg.errors import DeadlockDetected
from pydantic import Field

from accounts.actor import Actor, Right
from accounts.log.entries import record
from accounts.log.events import Event
from accounts.models import Organisation, Project
from foundation.errors import Conflict, Invalid, NotFound
from foundation.locks import lock_until_commit
from foundation.models import Job
from foundation.schema import Input, Reply, Text
from incidents.alerts.fold import lock_alerts
from incidents.models import Import, Incident
from memory.audit.cycle import lock_audits
from memory.models import Memory, Passage, State
from memory.search.vectors.jobs import EMBED, EMBED_MISSING
from memory.store.locking import lock_project
from precedent.deletion.tables import owned_rows, quoted

logger = logging.getLogger(__name__)

_TRIES = 3
_JOBS_WAIT = timedelta(minutes=10)


class ProjectDeletion(Input):
    UNREDACTED = ("confirm",)

    confirm: Text = Field(description="The project's name, exactly.")


class ProjectContents(Reply):
    name: str
    incidents: int
    facts: int
    members: int


def contents_of(project: Project) -> ProjectContents:
    return ProjectContents(
        name=project.name,
        incidents=Incident.objects.filter(project=project).exclude(state=State.DELETED).count(),
        facts=Memory.objects.filter(project=project).exclude(state=State.DELETED).count(),
        members=project.memberships.count(),
    )


def delete_project(actor: Actor, deletion: ProjectDeletion) -> ProjectContents:
    """Accounts and the administration log stay. An organisation goes with its last project."""
    actor.require(Right.ADMIN)
    project = actor.project
    if deletion.confirm != project.name:
        raise Invalid(f"must be the project's name, “{project.name}”", field="confirm")
    contents = contents_of(project)
    with _kept_quiet(actor):
        if not any(_try_to_delete(actor) for _ in range(_TRIES)):
            raise Conflict("The project is too busy just now. Nothing was deleted; try again.")
    logger.warning("%s deleted the project %s (%s)", actor.name, project.slug, project.pk)
    return contents


@contextmanager
def _kept_quiet(actor: Actor) -> Iterator[None]:
    """Its agents and jobs would wait on the deletion's locks, holding the connections and the
    worker that other projects need."""
    others = [key.pk for key in actor.project.keys.filter(revoked_at=None) if key != actor.key]
    keys = actor.project.keys.filter(pk__in=others)
    jobs = _job_ids(actor.project)
    _postpone(jobs, _JOBS_WAIT)
    keys.update(revoked_at=timezone.now())
    try:
        yield
    except BaseException:
        keys.update(revoked_at=None)
        _postpone(jobs, -_JOBS_WAIT)
        raise


def _postpone(job_ids: list[int], wait: timedelta) -> None:
    Job.objects.filter(pk__in=job_ids).update(due_at=F("due_at") + wait)


def _job_ids(project: Project) -> list[int]:
    """A job names only its subject: a row's UUID or, for embedding, a passage's number."""
    subjects = [
        f"SELECT {quoted(rows.model._meta.pk.column)}::text {rows.source}"
        for rows in owned_rows()
        if isinstance(rows.model._meta.pk, UUIDField)
    ]
    [passages] = (rows for rows in owned_rows() if rows.model is Passage)
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            SELECT id FROM foundation_job WHERE subject IN ({" UNION ALL ".join(subjects)})
            UNION SELECT id FROM foundation_job
            WHERE subject IN (SELECT id::text {passages.source}) AND kind IN (%s, %s)
            """,
            [*[project.pk] * (len(subjects) + 1), EMBED, EMBED_MISSING],
        )
        return [job_id for (job_id,) in cursor.fetchall()]


def _try_to_delete(actor: Actor) -> bool:
    """False if a job that was already running wrote to the project meanwhile."""
    try:
        _delete(actor)
    except (IntegrityError, OperationalError) as error:
        if isinstance(error, OperationalError) and type(error.__cause__) is not DeadlockDetected:
            raise
        logger.warning("Deleting the project %s was rolled back: %s", actor.project.slug, error)
        return False
    return True


@transaction.atomic
def _delete(actor: Actor) -> None:
    project = actor.project
    _wait_for_writers(actor)
    record(actor, Event.PROJECT_DELETED, f"“{project.name}”")
    Job.objects.filter(pk__in=_job_ids(project)).delete()
    with connection.cursor() as cursor:
        for rows in owned_rows():
            cursor.execute(f"DELETE {rows.source}", [project.pk])
        cursor.execute(f"DELETE FROM {Project._meta.db_table} WHERE id = %s", [project.pk])
    connection.check_constraints()
    lock_until_commit("provision")
    Organisation.objects.filter(pk=project.organisation_id, projects=None).delete()


def _wait_for_writers(actor: Actor) -> None:
    """In the order in which writers take these locks, or a running import would deadlock it."""
    project_id = actor.project.pk
    list(Import.objects.filter(project=project_id).select_for_update().values("pk"))
    lock_alerts(project_id)
    lock_audits(actor)
    lock_project(project_id)
    if not Project.objects.filter(pk=project_id).select_for_update().exists():
        raise NotFound("This project has been deleted already.")
