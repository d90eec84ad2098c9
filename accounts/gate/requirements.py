"""Stops a session that lacks what an organisation requires, and shows it the next step."""

from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme

from accounts.actor import projects_of
from accounts.gate.refusals import Refusal
from accounts.models import Organisation, Project, Proof
from accounts.requirements.proofs import account_proofs, has_provider, named, session_proofs, unmet
from foundation.errors import Forbidden


def requirement_page(request: HttpRequest, organisation: Organisation) -> HttpResponse | None:
    """None if the session may go on."""
    if not organisation.requires or not (lacking := unmet(organisation, session_proofs(request))):
        return None
    assert isinstance(request.user, User)
    problem = Forbidden(f"{organisation.name} requires {named(lacking)}.")
    # The provider comes first, since it starts a new session.
    step = Proof.SINGLE_SIGN_ON if Proof.SINGLE_SIGN_ON in lacking else Proof.TWO_FACTOR
    context = {
        "detail": problem.detail,
        "step": step,
        "is_set_up": step in account_proofs(request.user),
        "has_provider": has_provider(),
        "back": _way_back(request),
        "typed": Refusal(problem, request.path, request.POST).typed,
        "open_projects": projects_open_to(request),
    }
    return render(request, "accounts/requirement.html", context, status=problem.status)


def projects_open_to(request: HttpRequest) -> list[Project]:
    """The person's projects, less those of organisations that this session does not satisfy."""
    assert isinstance(request.user, User)
    shown = session_proofs(request)
    return [each for each in projects_of(request.user) if not unmet(each.organisation, shown)]


def _way_back(request: HttpRequest) -> str:
    if request.method != "POST":
        return request.get_full_path()
    referrer = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(referrer, request.get_host()):
        return "/"
    return urlsplit(referrer)._replace(scheme="", netloc="").geturl()
