from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right, display_name
from accounts.gate.pages import page_url, project_page
from accounts.models import Role
from foundation.edits import check_unmoved, edited_choices
from foundation.pages import saved
from foundation.schema import parse
from incidents.record.actions import restrict
from incidents.record.queries import surviving_incident
from incidents.record.schemas import Restriction


@project_page(Right.WRITE)
def restriction(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    incident = surviving_incident(actor, number)
    named = [member.user.email for member in restrict.named_members(incident)]
    if request.method != "POST":
        others = actor.project.memberships.exclude(role__in=[Role.LEAD, Role.ADMIN])
        users = [member.user for member in others.select_related("user").order_by("user__email")]
        members = [(user.email, display_name(user)) for user in users]
        context = {"incident": incident, "named": named, "members": members}
        return render(request, "incidents/restriction.html", context)
    check_unmoved(
        request.POST,
        "Someone restricted it, or lifted that, after you opened this page. Nothing was changed.",
        restricted="yes" if incident.restricted else "no",
    )
    wanted = parse(Restriction, {"members": edited_choices(request.POST, "members", named)})
    act = restrict.change_members if incident.restricted else restrict.restrict_incident
    act(actor, number, wanted)
    return saved(request, f"{incident.label} is restricted.", page_url(actor, "incident", number))


@project_page(Right.LEAD)
@require_POST
def lift(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    label = restrict.lift_restriction(actor, number).value.label
    return saved(request, f"Everyone can see {label} again.", page_url(actor, "incident", number))


urlpatterns = [
    path("incidents/<int:number>/restriction/", restriction, name="incident-restriction"),
    path("incidents/<int:number>/restriction/lift/", lift, name="incident-restriction-lift"),
]
