"""Writes the administration log."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from ipaddress import ip_address

from allauth.core import context
from django.contrib.auth.models import User

from accounts.actor import Actor, display_name
from accounts.log.events import Event
from accounts.models import AdminLogEntry, ApiKey, Organisation, Project
from precedent_client.redaction import redact

_LONGEST_TEXT = 1000


@dataclass(frozen=True)
class Author:
    """Who did something outside any one project, where there is no Actor."""

    name: str
    user: User | None = None
    key: ApiKey | None = None
    channel: str = "web"


OPERATOR = Author("The operator", channel="command")

# Whose admins see an entry. For an account, those of the projects that it is in just then.
Audience = Project | Organisation | User | Iterable[Project]


def person(user: User, channel: str = "web") -> Author:
    return Author(display_name(user), user, channel=channel)


def record(
    actor: Actor | Author, event: Event, detail: str = "", *, to: Audience | None = None
) -> None:
    """Call it in the act's own transaction. `to` is the actor's project, or the author's account.

    An entry can never be erased, so `detail` names records by label or id and never quotes them.
    """
    if to is None:
        to = actor.project if isinstance(actor, Actor) else actor.user or ()
    AdminLogEntry.objects.create(
        event=event,
        detail=_one_line(redact(detail).text),
        actor_name=_one_line(actor.name),
        actor_email=_one_line(actor.user.email) if actor.user else "",
        key_prefix=actor.key.prefix if actor.key else "",
        channel=actor.channel,
        address=_client_address(),
        project_ids=[project.pk for project in _projects(to)],
        organisation_id=to.pk if isinstance(to, Organisation) else None,
        place=to.slug if isinstance(to, Project | Organisation) else "",
    )


def record_changes(
    actor: Actor,
    event: Event,
    before: Mapping[str, object],
    after: object,
    *,
    of: str = "",
    to: Audience | None = None,
) -> None:
    """Each of the values in `before` that `after` now has otherwise; with none, no entry."""
    changes = [
        f"{name.replace('_', ' ')} from {in_words(old)} to {in_words(getattr(after, name))}"
        for name, old in before.items()
        if old != getattr(after, name)
    ]
    if changes:
        record(actor, event, (f"{of}: " if of else "") + "; ".join(changes), to=to)


def values_of(row: object, *names: str) -> dict[str, object]:
    return {name: getattr(row, name) for name in names}


def in_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list):
        value = ", ".join(value).replace("_", " ")
    return "none" if value == "" else f"“{value}”"


def _projects(audience: Audience) -> Iterable[Project]:
    if isinstance(audience, User):
        return Project.objects.filter(memberships__user=audience)
    if isinstance(audience, Organisation):
        return audience.projects.all()
    return [audience] if isinstance(audience, Project) else audience


def _one_line(text: str) -> str:
    """A name must not be able to forge a line, or to steer a terminal."""
    shown = "".join(each if each.isprintable() else " " for each in text[:_LONGEST_TEXT])
    return shown + "…" * (len(text) > _LONGEST_TEXT)


def _client_address() -> str | None:
    """Behind a trusted proxy this is the forwarded address already. A job or command has none."""
    claimed = context.request.META.get("REMOTE_ADDR", "") if context.request else ""
    try:
        return str(ip_address(claimed.partition("%")[0]))
    except ValueError:
        return None
