"""The way back in for the server's owner, when the provider is down or a phone is lost."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth import login, logout
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from accounts.log.entries import OPERATOR, person, record
from accounts.log.events import Event
from accounts.members.links import Purpose, issue_link, use_link
from accounts.models import Project
from accounts.requirements.proofs import RESCUED
from foundation.errors import NotFound

SESSION_LIFETIME = timedelta(hours=1)


@transaction.atomic
def rescue_path() -> str:
    owner = _owners().order_by("pk").first()
    if owner is None:
        raise NotFound("This server has no owner yet. Use `precedent admin setup-link`.")
    record(OPERATOR, Event.RESCUE_LINK_MADE, f"For {owner.email}", to=Project.objects.all())
    return issue_link(Purpose.RESCUE, owner.email)[1]


@transaction.atomic
def sign_in_by_rescue_link(request: HttpRequest, token: str) -> None:
    """The session counts as meeting every requirement. Those of everyone else stay as they are."""
    owner = _owners().filter(email=use_link(Purpose.RESCUE, token).email).first()
    if owner is None:
        raise NotFound("This account no longer owns the server.")
    logout(request)
    login(request, owner, settings.AUTHENTICATION_BACKENDS[0])
    request.session[RESCUED] = True
    # A moment rather than a length, which each use of the session would start again.
    request.session.set_expiry(timezone.now() + SESSION_LIFETIME)
    record(person(owner), Event.RESCUE_LINK_USED, to=Project.objects.all())


def _owners() -> QuerySet[User]:
    return User.objects.filter(is_superuser=True, is_active=True)
