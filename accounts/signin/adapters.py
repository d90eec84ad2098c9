"""Fits allauth to a server that has no open sign-up and sends no mail."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import context, ratelimit
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse

from accounts.log.entries import person, record
from accounts.log.events import Event
from accounts.requirements.proofs import RESCUED
from accounts.signin.sessions import note_failure, note_sign_in
from accounts.signin.users import user_with_email
from foundation.errors import Conflict, Forbidden, Problem
from foundation.pages import problem_page

_NOT_WORTH_SAYING = ("account/messages/logged_in.txt", "account/messages/logged_out.txt")


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **more: Any
    ) -> None:
        if message_template not in _NOT_WORTH_SAYING:
            super().add_message(request, level, message_template, *args, **more)

    @transaction.atomic
    def login(self, request: HttpRequest, user: User) -> None:
        note_sign_in(request, user)  # First, so that nobody is signed in without an entry.
        super().login(request, user)

    @transaction.atomic
    def logout(self, request: HttpRequest) -> None:
        if isinstance(request.user, User):
            record(person(request.user), Event.SIGNED_OUT)
        super().logout(request)

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        if address := credentials.get("email") or credentials.get("username"):
            note_failure(user_with_email(address), "Wrong password")

    def is_reauthentication_required(self, **about: Any) -> bool:
        # Someone with only single sign-on has nothing to confirm with; nor may a rescued owner.
        request = context.request
        if request.session.get(RESCUED) or not self.get_reauthentication_methods(request.user):
            return False
        return super().is_reauthentication_required(**about)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        # allauth's own key holds the Host header, whose port a guesser could vary at will.
        return str(credentials.get("email") or credentials.get("username", "")).lower()


def forget_wrong_passwords(request: HttpRequest, user: User) -> None:
    """Of this account, and from this address. Wrong second-factor codes still count: whoever can
    make reset links could otherwise guess codes without end."""
    ratelimit.clear(request, action="login_failed", key=user.email.lower())


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    """The provider says who someone is. A project takes an invitation or a mapped group."""

    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return True

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if sociallogin.is_existing:
            return
        email = sociallogin.user.email
        is_connecting = sociallogin.state.get("process") == "connect"
        if (
            problem := _reason_not_to_connect(request, email)
            if is_connecting
            else _reason_to_refuse(email)
        ):
            raise ImmediateHttpResponse(problem_page(request, problem))

    def populate_user(
        self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]
    ) -> User:
        user = super().populate_user(request, sociallogin, data)
        user.username = user.email = user.email.lower()
        return user

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("account")


def _reason_to_refuse(email: str) -> Problem | None:
    if not email:
        return Forbidden("The provider sent no e-mail address. It must grant the email scope.")
    # Nobody has proved that a local account owns its address, so a match alone joins nothing.
    if user := user_with_email(email):
        note_failure(user, "Single sign-on is not connected to this account")
        return Conflict(
            "An account with this address exists. Sign in with its password, "
            "then connect single sign-on under “Your account”."
        )
    return None


def _reason_not_to_connect(request: HttpRequest, email: str) -> Problem | None:
    """With a stolen password, anyone whom the provider knows could otherwise add themselves."""
    user = request.user
    if (
        isinstance(user, User)
        and email != user.email.lower()
        and SocialAccount.objects.filter(user=user).exists()
    ):
        return Conflict("This account is connected to someone else at the provider.")
    return None
