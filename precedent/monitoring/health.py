"""`/healthz`, and the checks behind it."""

import shutil
from contextlib import suppress
from typing import Literal

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from foundation.models import Job
from foundation.schema import Reply
from foundation.work.health import work_problems
from foundation.work.queue import is_backlog, pausing_jobs
from incidents.summaries.llm.questions import ASK
from memory.review.judge import inference
from memory.search import status as search

# PostgreSQL stops when it cannot make its next 16 MB log segment.
LEAST_FREE_BYTES = 32 * 1024**2


class Health(Reply):
    status: Literal["ok", "degraded", "down"]
    # Unknown while the database is down.
    pending: int | None
    degraded: list[str]
    # Each part that could be checked, and whether it works.
    parts: dict[str, bool]


def check_health() -> Health:
    try:
        pending = Job.objects.filter(is_backlog()).count()
        problems = {"database": "", "model": _model_problem()}
        if settings.LLM_BASE_URL:
            problems["language_model"] = _llm_problem()
    except Error:
        pending = None
        problems = {"database": "The database is down: nothing can be saved or found."}
    problems |= {**work_problems(), "disk": _disk_problem()}
    degraded = [problem for problem in problems.values() if problem]
    return Health(
        status="down" if pending is None else "degraded" if degraded else "ok",
        pending=pending,
        degraded=degraded,
        parts={part: not problem for part, problem in problems.items()},
    )


def _model_problem() -> str:
    problems = search.degraded_parts()
    if not inference.is_prepared(settings.INFERENCE_MODEL):
        problems.append(f"Facts are not compared until {settings.INFERENCE_MODEL} is downloaded.")
    return " ".join(problems)


def _llm_problem() -> str:
    if job := pausing_jobs().filter(kind=ASK).first():
        # Only the wording of a foreseen failure is fit for anyone to read, and it has no colon.
        reason = job.error.partition(":")[0].removesuffix(".")
        return f"The LLM is failing, so summaries are the local model's alone. {reason}."
    return ""


def _disk_problem() -> str:
    with suppress(FileNotFoundError):  # A deployment with its own database needs no data folder.
        if shutil.disk_usage(settings.DATA_DIR).free < LEAST_FREE_BYTES:
            return "The disk is full or nearly so: saving may be refused, and reads go unlogged."
    return ""


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """503 only when nothing can be served, so that a balancer keeps a degraded server in use."""
    health = check_health()
    return JsonResponse(health.model_dump(), status=503 if health.status == "down" else 200)
