"""Who belongs to a project, and in which role."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field

from accounts.actor import Actor, Right, display_name
from accounts.log.entries import record
from accounts.log.events import Event
from accounts.members.links import drop_disowned_links
from accounts.models import Membership, Project, Role
from accounts.tokens import describe_key
from foundation.errors import Conflict
from foundation.locks import lock_until_commit
from foundation.lookup import find
from foundation.schema import Input, Moment, Reply


class RoleChange(Input):
    role: Role


class MemberReply(Reply):
    id: UUID
    name: str
    email: str
    role: Role
    joined_at: Moment
    last_sign_in_at: Moment | None
    groups: list[str] = Field(description="The mapped groups that their role follows.")


def present_member(membership: Membership) -> MemberReply:
    user = membership.user
    return MemberReply(
        id=membership.id,
        name=display_name(user),
        email=user.email,
        role=Role(membership.role),
        joined_at=membership.created_at,
        last_sign_in_at=user.last_login,
        groups=membership.groups or [],
    )


def members_of(actor: Actor) -> QuerySet[Membership]:
    return actor.project.memberships.select_related("user").order_by("user__email")


@transaction.atomic
def change_role(actor: Actor, member_id: UUID, change: RoleChange) -> Membership:
    """From now on the role is one that a person gave, which groups can only raise."""
    membership = _member_to_change(actor, member_id, stays_admin=change.role == Role.ADMIN)
    if membership.groups is not None and membership.role == change.role:
        detail = f"{membership.user.email} stays {change.role}, whatever their groups"
        record(actor, Event.ROLE_CHANGED, detail)
    membership.groups, membership.given_role = None, ""
    set_role(actor, membership, change.role)
    return membership


@transaction.atomic
def remove_member(actor: Actor, member_id: UUID) -> MemberReply:
    membership = _member_to_change(actor, member_id, stays_admin=False)
    removed = present_member(membership)
    end_membership(actor, membership)
    return removed


def lock_members(project: Project) -> None:
    lock_until_commit(f"members:{project.pk}")


def is_last_admin(membership: Membership) -> bool:
    admins = Membership.objects.filter(project=membership.project_id, role=Role.ADMIN)
    return membership.role == Role.ADMIN and not admins.exclude(pk=membership.pk).exists()


def set_role(actor: Actor, membership: Membership, role: str, because: str = "") -> None:
    before, membership.role = membership.role, role
    membership.save()
    if role != before:
        drop_disowned_links(actor.project)
        detail = f"{membership.user.email}, from {before} to {role}{because}"
        record(actor, Event.ROLE_CHANGED, detail)


def end_membership(actor: Actor, membership: Membership, because: str = "") -> None:
    user = membership.user
    record(actor, Event.MEMBER_REMOVED, f"{user.email}, who was {membership.role}{because}")
    # Otherwise their keys would come back to life if they were ever invited again.
    keys = actor.project.keys.filter(owner=user, revoked_at=None)
    for key in keys.select_related("owner"):
        record(actor, Event.KEY_REVOKED, describe_key(key))
    keys.update(revoked_at=timezone.now())
    actor.project.links.filter(email__iexact=user.email).delete()
    membership.delete()
    drop_disowned_links(actor.project)


def _member_to_change(actor: Actor, member_id: UUID, *, stays_admin: bool) -> Membership:
    actor.require(Right.ADMIN)
    lock_members(actor.project)
    membership = find(members_of(actor), member_id, "member")
    if not stays_admin and is_last_admin(membership):
        raise Conflict("This is the project's last admin. Make someone else an admin first.")
    return membership
