from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse

from accounts.actor import Actor, Right
from accounts.gate.pages import project_page
from foundation.errors import Conflict, Invalid
from foundation.pages import refused, saved
from foundation.schema import parse_form
from precedent.deletion.actions import ProjectDeletion, contents_of, delete_project

TEMPLATE = "accounts/delete_project.html"


@project_page(Right.ADMIN)
def delete(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method != "POST":
        return render(request, TEMPLATE, {"contents": contents_of(actor.project)})
    try:
        deleted = delete_project(actor, parse_form(ProjectDeletion, request.POST))
    except (Invalid, Conflict) as problem:
        return refused(request, problem, TEMPLATE, {"contents": contents_of(actor.project)})
    return saved(request, f"The project {deleted.name} was deleted.", reverse("home"))


urlpatterns = [path("settings/delete/", delete, name="project-delete")]
