"""The address that Slack posts to, for an app that is not in Socket Mode."""

import re
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from slack_bolt.adapter.django import SlackRequestHandler

from foundation.api.bodies import read_body
from foundation.api.failures import as_problem, problem_response
from foundation.encryption import unseal
from foundation.errors import Invalid, NotFound, Unauthenticated
from incidents.slack.listeners import bolt_app
from incidents.slack.queries import apps_in_use

_HEADERS = [("X-Slack-Request-Timestamp", r"[0-9]{1,12}"), ("X-Slack-Signature", r"[!-~]+")]


@csrf_exempt
@require_POST
def slack_webhook(request: HttpRequest, organisation_id: UUID) -> HttpResponse:
    """By organisation, since the manifest must name the address before there is an app."""
    try:
        app = apps_in_use().filter(organisation=organisation_id).first()
        if not (app and unseal(app.sealed_signing_secret)):
            raise NotFound("No Slack app takes requests here. Enter its signing secret first.")
        # Bolt would fail on these, and not refuse them.
        if not all(re.fullmatch(shape, request.headers.get(name, "0")) for name, shape in _HEADERS):
            raise Unauthenticated("The signature is not in the form that Slack sends.")
        read_body(request)
        try:
            return SlackRequestHandler(bolt_app(app)).handle(request)
        except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
            # Bolt reads the body before it checks the signature.
            raise Invalid("The body is not one that Slack sends.") from None
    except Exception as error:
        return problem_response(as_problem(error))


urlpatterns = [path("hooks/slack/<uuid:organisation_id>", slack_webhook, name="slack-webhook")]
