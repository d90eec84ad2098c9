"""From a request's headers to an Actor: key, API version, rate limit and trace ids."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from accounts.actor import Actor
from accounts.gate.rate_limit import count_request
from accounts.tokens import actor_for_token
from foundation.admission import has_waited
from foundation.errors import Invalid, Unauthenticated
from precedent_client.redaction import redact

_LONGEST_TRACE_ID = 200


def actor_for_request(request: HttpRequest, channel: str = "api") -> Actor:
    headers = request.headers
    scheme, _, token = headers.get("Authorization", "").partition(" ")
    # mem0's clients say "Token".
    if scheme.lower() not in ("bearer", "token") or not token.strip():
        raise Unauthenticated("Send an API key as 'Authorization: Bearer ak_…'.")
    version = headers.get("X-Api-Version")
    if version is not None and version not in settings.API_VERSIONS:
        raise Invalid(
            f"this version is not supported; use {', '.join(settings.API_VERSIONS)}",
            field="X-Api-Version",
            code="unsupported_version",
        )
    actor = actor_for_token(
        token.strip(),
        channel=channel,
        session_id=trace_id(headers.get("X-Session-Id", ""), "X-Session-Id"),
        tool_call_id=trace_id(headers.get("X-Tool-Call-Id", ""), "X-Tool-Call-Id"),
    )
    assert actor.key is not None
    if not has_waited(request):
        count_request(actor.key.pk)
    return actor


def trace_id(value: str, field: str) -> str:
    if len(value) > _LONGEST_TRACE_ID or not value.isprintable():
        raise Invalid(f"must be at most {_LONGEST_TRACE_ID} printable characters", field=field)
    return redact(value).text if value else ""


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor]:
        actor = actor_for_request(request._request)
        return actor.user, actor


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = KeyAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A project key, ak_…"}
