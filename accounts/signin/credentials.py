"""allauth's views that change a password or a second factor, each with its entry in the log."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account import views as passwords
from allauth.account.internal.flows.login import record_authentication
from allauth.account.utils import get_next_redirect_url
from allauth.mfa.recovery_codes import views as recovery_codes
from allauth.mfa.totp import views as totp
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.generic import FormView

from accounts.log.entries import person, record
from accounts.log.events import Event
from accounts.models import Proof
from accounts.requirements.proofs import account_proofs, session_proofs
from accounts.signin.sessions import note_failure

View = Callable[..., HttpResponseBase]

# A session key: the page that sent someone to set two-factor up.
_BACK = "after_two_factor"


class _Logged(FormView):
    """allauth's own signals come after the commit, when an entry could be lost."""

    event: Event

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        user = self.request.user
        assert isinstance(user, User)
        response = super().form_valid(form)
        record(person(user), self.event)
        return response


class ChangePassword(_Logged, passwords.PasswordChangeView):
    event = Event.PASSWORD_CHANGED

    def form_invalid(self, form: Any) -> HttpResponse:
        if form.has_error("oldpassword") and form.data.get("oldpassword"):
            note_failure(form.user, "Wrong password, when changing it")
        return super().form_invalid(form)


class SetPassword(_Logged, passwords.PasswordSetView):
    event = Event.PASSWORD_CHANGED


class TurnOn(_Logged, totp.ActivateTOTPView):
    event = Event.TWO_FACTOR_ON

    def get(self, request: HttpRequest, *args: Any, **path: Any) -> HttpResponse:
        request.session[_BACK] = get_next_redirect_url(request)
        return super().get(request, *args, **path)

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        # It took a right code, so this session has shown its second factor.
        record_authentication(self.request, self.request.user, "mfa", reauthenticated=True)
        return response


class TurnOff(_Logged, totp.DeactivateTOTPView):
    event = Event.TWO_FACTOR_OFF


class ReplaceCodes(_Logged, recovery_codes.GenerateRecoveryCodesView):
    event = Event.RECOVERY_CODES_REPLACED


class ShowCodes(recovery_codes.ViewRecoveryCodesView):
    template_name = "accounts/recovery_codes.html"

    def get_context_data(self, **given: Any) -> dict[str, Any]:
        return super().get_context_data(**given) | {"back": self.request.session.pop(_BACK, None)}


def after_a_code(view: View) -> View:
    """A session from before two-factor was turned on could otherwise read the recovery codes, or
    put its own phone in, with the password alone."""

    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponseBase:
        assert isinstance(request.user, User)
        if Proof.TWO_FACTOR in account_proofs(request.user) - session_proofs(request):
            return redirect_to_login(request.get_full_path(), "mfa_reauthenticate")
        return view(request)

    return login_required(guarded)
