"""The address that senders post to. It stores and answers; the worker does the rest."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from accounts.gate.rate_limit import count_request
from foundation.api.bodies import load_json, read_body
from foundation.api.failures import as_problem, problem_response
from foundation.encryption import unseal
from foundation.errors import NotFound, Problem, RateLimited, Unauthenticated, Unavailable
from foundation.scrubbing import taking_in
from incidents.alerts.actions import file_remark
from incidents.alerts.authentication import is_authentic
from incidents.alerts.fold import fold
from incidents.alerts.generic.intake import take_delivery
from incidents.alerts.payloads import Payload
from incidents.alerts.payloads.alertmanager import read_alert_group
from incidents.alerts.payloads.grafana import read_grafana
from incidents.alerts.payloads.pagerduty import read_pagerduty_event
from incidents.alerts.payloads.sentry import RESOURCE_HEADER, read_sentry
from incidents.models import AlertSource, Sender

_READERS = {
    Sender.ALERTMANAGER: read_alert_group,
    Sender.GRAFANA: read_grafana,
    Sender.PAGERDUTY: read_pagerduty_event,
}


@csrf_exempt
@require_http_methods(["POST", "PUT"])
def alert_webhook(request: HttpRequest, source_id: UUID) -> JsonResponse:
    source = None
    try:
        sources = AlertSource.objects.select_related("project").defer("sample")
        if (source := sources.filter(pk=source_id).first()) is None:
            raise NotFound("No such webhook.")
        with taking_in(source.project.masks):
            return JsonResponse(_receive(request, source), status=202)
    except Exception as error:
        return _refusal(as_problem(error), source.kind if source else "")


def _receive(request: HttpRequest, source: AlertSource) -> dict[str, Any]:
    secret, body, now = unseal(source.sealed_secret), read_body(request), timezone.now()
    if not secret:
        # PagerDuty retries this, whereas three 4xx in a row disable its subscription for a day.
        raise Unavailable("This webhook has not been given its secret yet.", code="needs_secret")
    if not is_authentic(source.kind, secret, request.headers, body, now.timestamp()):
        raise Unauthenticated("The credentials or signature do not match this webhook's secret.")
    count_request(source.pk)
    if source.kind == Sender.GENERIC:
        changed, held = take_delivery(source, body, now)
    else:
        payload, held = _read(request, source, load_json(body), now), ""
        changed = fold(source, payload.signals, now, payload.group)
        for remark in payload.remarks:
            file_remark(source, remark)
    AlertSource.objects.filter(pk=source.pk).update(last_received_at=now)
    return {"changed": [alert.pk for alert in changed]} | ({"held": held} if held else {})


def _read(request: HttpRequest, source: AlertSource, body: object, now: datetime) -> Payload:
    if source.kind == Sender.SENTRY:
        return read_sentry(body, request.headers.get(RESOURCE_HEADER, ""), now)
    return _READERS[Sender(source.kind)](body, now)


def _refusal(problem: Problem, sender: str) -> JsonResponse:
    if isinstance(problem, RateLimited):
        problem.detail = (
            f"This webhook is over its limit of {settings.REQUESTS_PER_MINUTE:,} requests a minute "
            "(PRECEDENT_REQUESTS_PER_MINUTE)."
        )
        if sender != Sender.PAGERDUTY:
            problem.status = Unavailable.status  # Alertmanager and Datadog retry only a 5xx.
    response = problem_response(problem)
    if isinstance(problem, Unauthenticated) and sender == Sender.GENERIC:
        # Amazon SNS sends the password in its URL only when it is challenged for it.
        response["WWW-Authenticate"] = 'Basic realm="Precedent"'
    return response


urlpatterns = [path("hooks/<uuid:source_id>", alert_webhook, name="alert-webhook")]
