from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.actor import Actor
from accounts.gate.pages import page_url, project_page
from accounts.keys import manage
from foundation.errors import Invalid
from foundation.pages import refused, saved, typed_times
from foundation.schema import parse_form

TEMPLATE = "accounts/keys.html"


def _context(actor: Actor, **more: Any) -> dict[str, Any]:
    return {
        "keys": [manage.present_key(key) for key in manage.keys_of(actor)],
        "scopes": [scope for scope, right in manage.SCOPE_NEEDS.items() if actor.right >= right],
        "holders": [("true", "Me"), ("false", "An agent or a service")],
        "public_url": settings.PUBLIC_URL,
        **more,
    }


@project_page()
@never_cache
def keys(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method != "POST":
        return render(request, TEMPLATE, _context(actor))
    try:
        new = parse_form(manage.NewKey, request.POST, **typed_times(request, "expires_at"))
        issued = manage.create_key(actor, new)
    except Invalid as problem:
        return refused(request, problem, TEMPLATE, _context(actor))
    return render(request, TEMPLATE, _context(actor, issued=issued))


@project_page()
@require_POST
def revoke(request: HttpRequest, actor: Actor, key_id: UUID) -> HttpResponse:
    name = manage.revoke_key(actor, key_id).name
    return saved(request, f"The key “{name}” was revoked.", page_url(actor, "keys"))


urlpatterns = [
    path("settings/keys/", keys, name="keys"),
    path("settings/keys/<uuid:key_id>/revoke/", revoke, name="key-revoke"),
]
