"""Links a Slack user to a member. Slack vouches for the one, and signing in for the other."""

import secrets
from datetime import timedelta
from typing import cast
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from accounts.actor import Actor, projects_of
from accounts.log.entries import Author, person, record
from accounts.log.events import Event
from accounts.tokens import digest
from foundation.errors import Forbidden, NotFound
from foundation.lookup import find
from incidents.models import SlackAccount, SlackApp
from incidents.slack.client import Slack

OFFER_MINUTES = 15


def linked_account(app: SlackApp, slack_user: str) -> SlackAccount | None:
    return app.accounts.filter(slack_id=slack_user).exclude(user=None).first()


def offer_link(slack: Slack, slack_user: str) -> str:
    """An address for that Slack user's eyes only. It takes the place of any earlier one."""
    # Anyone can call themselves anything, so the handle is shown too.
    name = f"{slack.name_of(slack_user)} (@{slack.user(slack_user).get('name') or slack_user})"
    token = secrets.token_urlsafe(32)
    offer = {"name": name, "offer_digest": digest(token), "offered_at": timezone.now()}
    slack.app.accounts.update_or_create(slack_id=slack_user, defaults=offer)
    return settings.PUBLIC_URL + reverse("slack-link", args=[token])


def offered_account(user: User, token: str) -> SlackAccount:
    since = timezone.now() - timedelta(minutes=OFFER_MINUTES)
    offers = SlackAccount.objects.filter(offer_digest=digest(token), offered_at__gt=since)
    if (account := offers.select_related("app").first()) is None:
        raise NotFound(
            "This link has expired or has been used. Type /precedent link in Slack for a new one."
        )
    if not projects_of(user).filter(organisation=account.app.organisation_id).exists():
        raise Forbidden("You are in no project of the organisation that this Slack app serves.")
    return account


@transaction.atomic
def link_account(user: User, token: str) -> SlackAccount:
    list(SlackAccount.objects.filter(offer_digest=digest(token)).select_for_update())
    account = offered_account(user, token)
    account.user, account.offer_digest = user, ""
    account.save(update_fields=["user", "offer_digest"])
    _record(person(user), Event.SLACK_ACCOUNT_LINKED, account)
    return account


def accounts_of(user: User) -> QuerySet[SlackAccount]:
    return SlackAccount.objects.filter(user=user).select_related("app").order_by("offered_at")


def own_accounts(actor: Actor) -> QuerySet[SlackAccount]:
    """Of a key's owner, within its organisation. An agent has none."""
    accounts = accounts_of(actor.user) if actor.user else SlackAccount.objects.none()
    return accounts.filter(app__organisation=actor.project.organisation_id)


@transaction.atomic
def unlink_account(by: Actor | Author, account_id: UUID) -> SlackAccount:
    accounts = own_accounts(by) if isinstance(by, Actor) else accounts_of(cast(User, by.user))
    account = find(accounts, account_id, "linked Slack account")
    SlackAccount.objects.filter(pk=account.pk).delete()
    _record(by, Event.SLACK_ACCOUNT_UNLINKED, account)
    return account


@transaction.atomic
def unlink_slack_user(app: SlackApp, slack_user: str) -> None:
    if (account := linked_account(app, slack_user)) and account.user:
        _record(person(account.user, "slack"), Event.SLACK_ACCOUNT_UNLINKED, account)
    app.accounts.filter(slack_id=slack_user).delete()


def _record(by: Actor | Author, event: Event, account: SlackAccount) -> None:
    served = projects_of(cast(User, by.user)).filter(organisation=account.app.organisation_id)
    record(by, event, account.name, to=served)
