"""Fits allauth to a server that has no open sign-up and sends no mail."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest

_NOT_WORTH_SAYING = ("account/messages/logged_in.txt", "account/messages/logged_out.txt")


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **more: Any
    ) -> None:
        if message_template not in _NOT_WORTH_SAYING:
            super().add_message(request, level, message_template, *args, **more)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        # allauth's own key holds the Host header, whose port a guesser could vary at will.
        return str(credentials.get("email") or credentials.get("username", "")).lower()
