"""The server's background work as its users see it: the backlog, what failed, and retrying."""

from datetime import datetime

from django.db import transaction
from django.db.models import Count, Min, Q, QuerySet
from django.template.defaultfilters import pluralize
from django.utils import timezone
from pydantic import Field

from accounts.actor import Actor, Right
from foundation.errors import NotFound
from foundation.models import Job
from foundation.pagination import Page, Paging, paginate
from foundation.schema import Input, Reply
from foundation.work.queue import is_backlog
from foundation.work.wakeup import wake_worker
from incidents.summaries.llm.questions import ASK
from memory.search.vectors.hnsw import index_warnings
from precedent.monitoring.health import Health, check_health
from precedent_client import __version__


class Backlog(Reply):
    kind: str
    pending: int
    failed: int
    waiting_since: datetime | None


class Status(Health):
    release: str
    warnings: list[str]
    backlog: list[Backlog]


class FailedJob(Reply):
    id: int
    kind: str
    attempts: int
    failed_at: datetime
    error: str
    subject: str | None


class Retry(Input):
    job_id: int | None = Field(None, ge=1, lt=2**63, description="Leave out to retry them all.")


class Retried(Reply):
    retried: int


def backlog() -> list[Backlog]:
    owed, failed = is_backlog(), Q(failed_at__isnull=False)
    kinds = (
        Job.objects.filter(owed | failed)
        .values("kind")
        .annotate(
            pending=Count("pk", filter=owed),
            failed=Count("pk", filter=failed),
            waiting_since=Min("created_at", filter=owed),
        )
    )
    return [Backlog(**row) for row in kinds.order_by("kind")]


def server_status(actor: Actor) -> Status:
    actor.require(Right.READ)
    warnings = [*index_warnings(), *_llm_warnings()]
    return Status(**dict(check_health()), release=__version__, warnings=warnings, backlog=backlog())


def _llm_warnings() -> list[str]:
    if count := _failed().filter(kind=ASK).count():
        incidents = f"{count:,} incident{pluralize(count)}"
        return [f"The LLM gave no usable answer about {incidents}. The local reading stands."]
    return []


def failed_jobs(actor: Actor, paging: Paging) -> Page[FailedJob]:
    """The queue serves every project, and an error may quote any of them. So only whoever set
    the server up is shown more than an error's type."""
    actor.require(Right.ADMIN)
    is_operator = actor.user is not None and actor.user.is_superuser

    def present(job: Job) -> FailedJob:
        shown = FailedJob.model_validate(job)
        if not is_operator:
            shown.error, shown.subject = job.error.partition(":")[0], None
        return shown

    newest_first = _failed().order_by("-failed_at", "-id")
    return paginate(newest_first, paging, lambda jobs: [present(job) for job in jobs])


@transaction.atomic
def retry_failed(actor: Actor, retry: Retry) -> Retried:
    actor.require(Right.ADMIN)
    jobs = _failed().filter(pk=retry.job_id) if retry.job_id else _failed()
    count = jobs.update(failed_at=None, attempts=0, due_at=timezone.now(), error="")
    if retry.job_id and not count:
        raise NotFound("No such failed job.")
    transaction.on_commit(wake_worker)
    return Retried(retried=count)


def _failed() -> QuerySet[Job]:
    return Job.objects.exclude(failed_at=None)
