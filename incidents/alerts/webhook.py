"""The address that senders post to. It stores and answers; the worker does the rest."""

from uuid import UUID

from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from accounts.gate.rate_limit import count_request
from foundation.api.bodies import load_json, read_body
from foundation.api.failures import as_problem, problem_response
from foundation.encryption import unseal
from foundation.errors import NotFound, Unauthenticated
from incidents.alerts.actions import file_remark
from incidents.alerts.authentication import is_authentic
from incidents.alerts.fold import fold
from incidents.alerts.payloads import Remark, Signal, read_alert_group, read_pagerduty_event
from incidents.models import AlertSource, Sender


@csrf_exempt
@require_http_methods(["POST", "PUT"])
def alert_webhook(request: HttpRequest, source_id: UUID) -> JsonResponse:
    try:
        return JsonResponse({"changed": _receive(request, source_id)}, status=202)
    except Exception as error:
        return problem_response(as_problem(error))


def _receive(request: HttpRequest, source_id: UUID) -> list[UUID]:
    source = AlertSource.objects.select_related("project").filter(pk=source_id).first()
    if source is None:
        raise NotFound("No such webhook.")
    secret, body, now = unseal(source.sealed_secret), read_body(request), timezone.now()
    if not secret or not is_authentic(source.kind, secret, request.headers, body, now.timestamp()):
        raise Unauthenticated("The credentials or signature do not match this webhook's secret.")
    count_request(source.pk)
    read = read_pagerduty_event if source.kind == Sender.PAGERDUTY else read_alert_group
    items = read(load_json(body), now)
    changed = fold(source, [item for item in items if isinstance(item, Signal)], now)
    for remark in (item for item in items if isinstance(item, Remark)):
        file_remark(source, remark)
    AlertSource.objects.filter(pk=source.pk).update(last_received_at=now)
    return [alert.pk for alert in changed]


urlpatterns = [path("hooks/<uuid:source_id>", alert_webhook, name="alert-webhook")]
