"""Prometheus metrics. Requests are counted by each web process; the rest is the whole server's."""

from collections.abc import Iterator

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from accounts.actor import Right
from accounts.gate.authentication import actor_for_request
from foundation.api.failures import as_problem, problem_response
from precedent.monitoring.health import check_health
from precedent.monitoring.status import backlog


class ServerState(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        health = check_health()
        up = GaugeMetricFamily("precedent_up", "Whether a part works.", labels=["part"])
        for part, works in health.parts.items():
            up.add_metric([part], works)
        yield up
        if health.status == "down":
            return
        pending, failed, age = (
            GaugeMetricFamily(f"precedent_jobs_{name}", meaning, labels=["kind"])
            for name, meaning in [
                ("pending", "Background jobs that are owed."),
                ("failed", "Background jobs that failed for good."),
                ("oldest_seconds", "Age of the oldest job that is owed."),
            ]
        )
        now = timezone.now()
        rows = {row.kind: row for row in backlog()}
        for kind in sorted({*settings.WORK_HANDLERS, *rows}):
            row = rows.get(kind)
            pending.add_metric([kind], row.pending if row else 0)
            failed.add_metric([kind], row.failed if row else 0)
            age.add_metric([kind], (now - ((row and row.waiting_since) or now)).total_seconds())
        yield from (pending, failed, age)


disable_created_metrics()
registry = CollectorRegistry()
registry.register(ServerState())
ProcessCollector(registry=registry)
REQUESTS = Counter(
    "precedent_requests", "HTTP requests.", ["method", "route", "status"], registry=registry
)
DURATIONS = Histogram(
    "precedent_request_seconds", "Time to answer a request.", ["route"], registry=registry
)


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    """Takes an admin key, or the metrics token, which works while the database is down too."""
    token = settings.METRICS_TOKEN
    try:
        sent = request.headers.get("Authorization", "")
        if not (token and constant_time_compare(sent, f"Bearer {token}")):
            actor_for_request(request).require(Right.ADMIN)
        return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
    except Exception as error:
        return problem_response(as_problem(error))
