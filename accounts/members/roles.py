"""Who belongs to a project, and in which role."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor, Right, display_name
from accounts.members.links import drop_disowned_links
from accounts.models import Membership, Role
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


def present_member(membership: Membership) -> MemberReply:
    user = membership.user
    return MemberReply(
        id=membership.id,
        name=display_name(user),
        email=user.email,
        role=Role(membership.role),
        joined_at=membership.created_at,
        last_sign_in_at=user.last_login,
    )


def members_of(actor: Actor) -> QuerySet[Membership]:
    return actor.project.memberships.select_related("user").order_by("user__email")


@transaction.atomic
def change_role(actor: Actor, member_id: UUID, change: RoleChange) -> Membership:
    membership = _member_to_change(actor, member_id, stays_admin=change.role == Role.ADMIN)
    membership.role = change.role
    membership.save(update_fields=["role"])
    drop_disowned_links(actor.project)
    return membership


@transaction.atomic
def remove_member(actor: Actor, member_id: UUID) -> MemberReply:
    membership = _member_to_change(actor, member_id, stays_admin=False)
    removed = present_member(membership)
    # Otherwise their keys would come back to life if they were ever invited again.
    keys = actor.project.keys.filter(owner=membership.user, revoked_at=None)
    keys.update(revoked_at=timezone.now())
    actor.project.links.filter(email__iexact=membership.user.email).delete()
    membership.delete()
    drop_disowned_links(actor.project)
    return removed


def _member_to_change(actor: Actor, member_id: UUID, *, stays_admin: bool) -> Membership:
    actor.require(Right.ADMIN)
    lock_until_commit(f"members:{actor.project.pk}")
    membership = find(members_of(actor), member_id, "member")
    other_admins = members_of(actor).filter(role=Role.ADMIN).exclude(pk=membership.pk)
    if membership.role == Role.ADMIN and not stays_admin and not other_admins.exists():
        raise Conflict("This is the project's last admin. Make someone else an admin first.")
    return membership
