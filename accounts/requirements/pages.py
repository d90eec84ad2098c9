from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import page_url, project_page
from accounts.groups.claims import groups_last_sent
from accounts.groups.mappings import mappings_of
from accounts.models import Role
from accounts.projects.manage import may_rename_organisation
from accounts.requirements.actions import RequirementsChange, requirements_of, set_requirements
from accounts.requirements.proofs import session_proofs
from foundation.edits import edited_choices
from foundation.pages import saved
from foundation.schema import parse


@project_page(Right.ADMIN)
def sign_in_settings(request: HttpRequest, actor: Actor) -> HttpResponse:
    assert actor.user
    context = {
        "requirements": requirements_of(actor),
        "may_change": may_rename_organisation(actor),
        "mappings": mappings_of(actor),
        "roles": Role.values,
        "claim": settings.OIDC_GROUPS_CLAIM,
        "own_groups": groups_last_sent(actor.user),
    }
    return render(request, "accounts/sign_in_settings.html", context)


@project_page(Right.ADMIN)
@require_POST
def require(request: HttpRequest, actor: Actor) -> HttpResponse:
    chosen = edited_choices(request.POST, "requires", actor.project.organisation.requires)
    change = parse(RequirementsChange, {"requires": chosen})
    text = "Saved."
    if count := set_requirements(actor, change, session_proofs(request)).not_ready:
        text += f" {count} member{pluralize(count, ' has,s have')} yet to set it up."
    return saved(request, text, page_url(actor, "sign-in-settings"))


urlpatterns = [
    path("settings/sign-in/", sign_in_settings, name="sign-in-settings"),
    path("settings/sign-in/require/", require, name="sign-in-require"),
]
