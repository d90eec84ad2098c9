from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import page_url, project_page
from foundation.edits import edited_choices
from foundation.errors import Invalid
from foundation.lookup import find
from foundation.pages import refused, saved
from foundation.schema import parse_form
from incidents.models import Channel, Delivery, Notice
from incidents.notifications import destinations

TEMPLATE = "alerts/destinations.html"
_DELIVERIES_SHOWN = 20


def _context(actor: Actor, chosen: list[str]) -> dict[str, Any]:
    deliveries = list(destinations.deliveries_of(actor)[:_DELIVERIES_SHOWN])
    return {
        "destinations": destinations.destinations_of(actor),
        "deliveries": deliveries,
        "is_sending": any(each.status == Delivery.Status.PENDING for each in deliveries),
        "channels": [each for each in Channel.choices if each[0] != Channel.SLACK_APP],
        "notices": Notice.choices,
        "chosen": chosen,
    }


def _done(request: HttpRequest, actor: Actor, text: str) -> HttpResponse:
    return saved(request, text, page_url(actor, "destinations"))


@project_page(Right.ADMIN)
@never_cache
def destination_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method != "POST":
        return render(request, TEMPLATE, _context(actor, Notice.values))
    chosen = request.POST.getlist("notices")
    try:
        new = parse_form(destinations.NewDestination, request.POST, notices=chosen)
        name = destinations.create_destination(actor, new).name
    except Invalid as problem:
        return refused(request, problem, TEMPLATE, _context(actor, chosen))
    return _done(request, actor, f"“{name}” was added. Send it a test.")


@project_page(Right.ADMIN)
@require_POST
def edit(request: HttpRequest, actor: Actor, destination_id: UUID) -> HttpResponse:
    stored = find(destinations.destinations_of(actor), destination_id, "destination").notices
    chosen = edited_choices(request.POST, "notices", stored)
    change = parse_form(destinations.DestinationEdit, request.POST, notices=chosen)
    destinations.edit_destination(actor, destination_id, change)
    return _done(request, actor, "Saved.")


@project_page(Right.ADMIN)
@require_POST
def delete(request: HttpRequest, actor: Actor, destination_id: UUID) -> HttpResponse:
    name = destinations.delete_destination(actor, destination_id).name
    return _done(request, actor, f"“{name}” was removed.")


@project_page(Right.ADMIN)
@require_POST
def send_test(request: HttpRequest, actor: Actor, destination_id: UUID) -> HttpResponse:
    destinations.send_test(actor, destination_id)
    return _done(request, actor, "A test is on its way; its result shows under Deliveries.")


@project_page(Right.ADMIN)
@require_POST
def retry(request: HttpRequest, actor: Actor, delivery_id: UUID) -> HttpResponse:
    destinations.retry_delivery(actor, delivery_id)
    return _done(request, actor, "It is being tried again.")


urlpatterns = [
    path("settings/notices/", destination_list, name="destinations"),
    path("settings/notices/<uuid:destination_id>/", edit, name="destination-edit"),
    path("settings/notices/<uuid:destination_id>/delete/", delete, name="destination-delete"),
    path("settings/notices/<uuid:destination_id>/test/", send_test, name="destination-test"),
    path("settings/notices/deliveries/<uuid:delivery_id>/retry/", retry, name="delivery-retry"),
]
