"""The pages behind one-time links, and a person's own account."""

from functools import partial
from typing import cast

from allauth.account.adapter import get_adapter
from allauth.mfa.utils import is_mfa_enabled
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts.gate.pages import only_reads, site_page
from accounts.members.invitations import accept_invitation
from accounts.members.links import Purpose, open_link
from accounts.members.resets import reset_password
from accounts.models import Project
from accounts.projects.pages import project_home
from accounts.setup import FirstAccount, check_setup_token, create_first_account
from accounts.signin.adapters import forget_wrong_passwords
from accounts.signin.rescue import sign_in_by_rescue_link
from accounts.signin.users import NewAccount, NewPassword, Profile, rename_user, user_with_email
from foundation.errors import Conflict, Invalid, Unavailable
from foundation.pages import edited_values, refused, refused_edit, saved
from foundation.schema import parse, parse_form


@site_page
def setup(request: HttpRequest, token: str) -> HttpResponse:
    check_setup_token(token)
    template, context = "accounts/setup.html", {"has_project": Project.objects.exists()}
    if request.method != "POST":
        return render(request, template, context)
    try:
        user = create_first_account(token, parse_form(FirstAccount, request.POST))
    except (Invalid, Conflict) as problem:
        return refused(request, problem, template, context)
    get_adapter().login(request, user)
    return redirect("home")


@site_page
def join(request: HttpRequest, token: str) -> HttpResponse:
    link = open_link(Purpose.INVITATION, token)
    user = request.user if isinstance(request.user, User) else None
    if user is None and user_with_email(link.email):
        return redirect_to_login(request.path)
    template, context = "accounts/join.html", {"link": link}
    if request.method != "POST":
        return render(request, template, context)
    try:
        joiner = user or parse_form(NewAccount, request.POST, email=link.email)
        member = accept_invitation(token, joiner)
    except (Invalid, Conflict) as problem:
        return refused(request, problem, template, context)
    if user is None:
        get_adapter().login(request, member.user)
    return saved(request, f"Welcome to {member.project.name}.", project_home(member.project))


@site_page
def reset(request: HttpRequest, token: str) -> HttpResponse:
    template, context = "accounts/reset.html", {"link": open_link(Purpose.RESET, token)}
    if request.method != "POST":
        return render(request, template, context)
    try:
        user = reset_password(token, parse_form(NewPassword, request.POST))
    except Invalid as problem:
        return refused(request, problem, template, context)
    forget_wrong_passwords(request, user)
    return saved(request, "Your password is set. Sign in with it.", reverse("account_login"))


@site_page
def rescue(request: HttpRequest, token: str) -> HttpResponse:
    if request.method != "POST":
        return render(request, "accounts/rescue.html", {"link": open_link(Purpose.RESCUE, token)})
    sign_in_by_rescue_link(request, token)
    return saved(request, "You are signed in for one hour.", reverse("home"))


@partial(site_page, acts=only_reads)
def single_sign_on(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        return oidc.login(request, provider_id)
    except OSError:
        raise Unavailable(
            "The single sign-on provider does not answer. Try again, or sign in with a password."
        ) from None


@login_required
@site_page
def account(request: HttpRequest) -> HttpResponse:
    user, template = cast(User, request.user), "accounts/account.html"
    stored = {"name": user.get_full_name()}
    context = {"form": stored, "has_second_factor": is_mfa_enabled(user)}
    if request.method != "POST":
        return render(request, template, context)
    try:
        if edited := edited_values(request, stored):
            rename_user(user, parse(Profile, edited))
    except (Invalid, Conflict) as problem:
        return refused_edit(request, problem, template, context)
    return saved(request, "Your name was saved.", request.path)
