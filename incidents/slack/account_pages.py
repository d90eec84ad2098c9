"""A person's own pages, outside any project: linking a Slack account, and unlinking it."""

from typing import cast
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.gate.pages import site_page
from accounts.gate.requirements import requirement_page
from accounts.log.entries import person
from foundation.errors import Forbidden, NotFound
from foundation.pages import refused, saved
from incidents.slack.accounts import accounts_of, link_account, offered_account, unlink_account

_LINK = "slack/link.html"


@login_required
@site_page
@never_cache
def link(request: HttpRequest, token: str) -> HttpResponse:
    user = cast(User, request.user)
    try:
        account = offered_account(user, token)
        if next_step := requirement_page(request, account.app.organisation):
            return next_step
        if request.method != "POST":
            return render(request, _LINK, {"account": account})
        account = link_account(user, token)
    except (NotFound, Forbidden) as problem:
        return refused(request, problem, _LINK, {})
    text = f"{account.name} is linked. Go back to Slack, and try again."
    return saved(request, text, reverse("slack-accounts"))


@login_required
@site_page
def account_list(request: HttpRequest) -> HttpResponse:
    accounts = accounts_of(cast(User, request.user))
    return render(request, "slack/accounts.html", {"accounts": accounts})


@login_required
@site_page
@require_POST
def unlink(request: HttpRequest, account_id: UUID) -> HttpResponse:
    account = unlink_account(person(cast(User, request.user)), account_id)
    return saved(request, f"{account.name} no longer acts as you.", reverse("slack-accounts"))


urlpatterns = [
    path("accounts/slack/", account_list, name="slack-accounts"),
    path("accounts/slack/link/<slug:token>/", link, name="slack-link"),
    path("accounts/slack/<uuid:account_id>/unlink/", unlink, name="slack-unlink"),
]
