from datetime import timedelta
from typing import cast

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from accounts.actor import Actor, projects_of
from accounts.gate.pages import page_url, project_page, site_page
from accounts.log.entries import person
from accounts.models import Project
from accounts.projects import manage
from accounts.requirements.proofs import session_proofs
from foundation.edits import edited_choices
from foundation.errors import Conflict, Invalid, Problem
from foundation.pages import edited_values, form_values, refused, refused_edit, saved
from foundation.schema import parse, parse_form

LAST_PROJECT_COOKIE = "project"
_PERSONAL_DETAILS = [
    ("email_address", "E-mail addresses"),
    ("phone_number", "Phone numbers"),
    ("card_number", "Card numbers"),
]


def project_home(project: Project) -> str:
    return f"/p/{project.slug}/"


def remember_project(response: HttpResponse, project: Project) -> HttpResponse:
    response.set_cookie(
        LAST_PROJECT_COOKIE, project.slug, timedelta(days=365), httponly=True, samesite="Lax"
    )
    return response


@login_required
def home(request: HttpRequest) -> HttpResponse:
    """Opens the project that was used last; for a newcomer, the demo if they belong to it."""
    projects = {project.slug: project for project in projects_of(cast(User, request.user))}
    for slug in (request.COOKIES.get(LAST_PROJECT_COOKIE, ""), "demo", *projects):
        if slug in projects:
            return redirect(project_home(projects[slug]))
    return render(request, "accounts/no_project.html")


@login_required
@site_page
def new_project(request: HttpRequest) -> HttpResponse:
    user, template = cast(User, request.user), "accounts/new_project.html"
    context = {"organisations": [(each.name,) * 2 for each in manage.organisations_open_to(user)]}
    if request.method != "POST":
        return render(request, template, context)
    try:
        new = parse_form(manage.NewProject, request.POST)
        project = manage.create_project(person(user), new, session_proofs(request))
    except Problem as problem:
        return refused(request, problem, template, context)
    return saved(request, f"{project.name} is ready.", project_home(project))


@project_page()
def project_settings(request: HttpRequest, actor: Actor) -> HttpResponse:
    template = "accounts/project.html"
    project = actor.project
    stored = form_values(request, project, ["name", "repository_url", "deletion_cap"]) | {
        "organisation_name": project.organisation.name,
        "shares_patterns": "on" if project.shares_patterns else "",
    }
    context = {
        "form": stored,
        "may_rename_organisation": manage.may_rename_organisation(actor),
        "details": _PERSONAL_DETAILS,
        "masked": request.POST.getlist("masks") if request.method == "POST" else project.masks,
    }
    if request.method != "POST":
        return render(request, template, context)
    # A browser sends nothing for a box that is not ticked.
    sent = request.POST.copy()
    sent.setdefault("shares_patterns", "")
    request.POST = sent  # type: ignore[assignment]
    try:
        edited = edited_values(request, stored)
        if "shares_patterns" in edited:
            edited["shares_patterns"] = bool(edited["shares_patterns"])
        if edited.get("deletion_cap") == "":
            edited["deletion_cap"] = 0
        if (masks := edited_choices(request.POST, "masks", project.masks)) != project.masks:
            edited["masks"] = masks
        manage.change_project(actor, parse(manage.ProjectChange, edited))
    except (Invalid, Conflict) as problem:
        return refused_edit(request, problem, template, context)
    return saved(request, "Settings saved.", page_url(actor, "settings"))


urlpatterns = [path("settings/", project_settings, name="settings")]
