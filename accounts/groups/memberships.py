"""Keeps memberships in step with people's groups at the single sign-on provider."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from accounts.actor import ROLE_RIGHTS, Actor, system_actor
from accounts.groups.claims import groups_last_sent
from accounts.log.entries import record
from accounts.log.events import Event
from accounts.members.roles import end_membership, is_last_admin, lock_members, set_role
from accounts.models import Membership, Project, Role

_BECAUSE = ", by their groups"


@transaction.atomic
def follow_groups(user: User) -> None:
    """After each sign-in through the provider."""
    groups = groups_last_sent(user)
    if groups is None:
        _note_missing_claim(user)
        if settings.OIDC_MISSING_GROUPS == "keep":
            return
    # A name that PostgreSQL could not hold is in no mapping.
    groups = [group for group in groups or () if group.isprintable()]
    followed = user.memberships.filter(groups__isnull=False).values("project")
    projects = Project.objects.filter(Q(group_mappings__group__in=groups) | Q(pk__in=followed))
    for project in projects.distinct().order_by("pk"):
        lock_members(project)
        membership = user.memberships.filter(project=project).first()
        settle(_provider(project), membership or Membership(project=project, user=user), groups)


def settle(actor: Actor, membership: Membership, groups: list[str]) -> None:
    """The highest of the groups' roles and the one that a person gave. Hold the members' lock."""
    mappings = list(actor.project.group_mappings.filter(group__in=groups).order_by("group"))
    given = membership.role if membership.groups is None else membership.given_role
    roles = filter(None, [given, *(mapping.role for mapping in mappings)])
    role = max(roles, key=ROLE_RIGHTS.__getitem__, default="")
    membership.groups, membership.given_role = [mapping.group for mapping in mappings], given
    email = membership.user.email
    if not membership.role:
        if role:
            membership.role = role
            membership.save()
            record(actor, Event.MEMBER_ADDED, f"{email}, as {role}{_BECAUSE}")
    elif role != Role.ADMIN and is_last_admin(membership):
        membership.save()
        record(actor, Event.LAST_ADMIN_KEPT, f"{email}, whom no group makes an admin any more")
    elif not role:
        end_membership(actor, membership, _BECAUSE)
    else:
        if not mappings:
            membership.groups, membership.given_role = None, ""
        set_role(actor, membership, role, _BECAUSE)


def _note_missing_claim(user: User) -> None:
    mapping = Project.objects.filter(memberships__user=user, group_mappings__isnull=False)
    for project in mapping.distinct():
        detail = f"The provider sent no “{settings.OIDC_GROUPS_CLAIM}” claim for {user.email}"
        record(_provider(project), Event.GROUPS_MISSING, detail)


def _provider(project: Project) -> Actor:
    return system_actor(project, "Single sign-on")
