"""What an organisation requires of everyone who signs in to its projects."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from pydantic import Field

from accounts.actor import Actor, Right
from accounts.log.entries import record_changes, values_of
from accounts.log.events import Event
from accounts.models import Organisation, Proof, Role
from accounts.projects.manage import may_rename_organisation
from accounts.requirements.proofs import account_proofs, has_provider, named, set_up_for
from foundation.errors import Conflict, Forbidden
from foundation.locks import lock_until_commit
from foundation.schema import Input, Reply


class RequirementsChange(Input):
    requires: list[Proof] = Field(description="All that is required from now on; empty for none.")


class Requirements(Reply):
    requires: list[Proof]
    has_provider: bool = Field(description="Whether the server has a single sign-on provider.")
    members: int = Field(description="Of all the organisation's projects, as are the counts below.")
    without_two_factor: int
    without_single_sign_on: int
    not_ready: int = Field(description="Members who have yet to set up what is required.")
    not_ready_here: list[str] = Field(description="The addresses of those in this project.")


def requirements_of(actor: Actor) -> Requirements:
    actor.require(Right.ADMIN)
    organisation = Organisation.objects.get(pk=actor.project.organisation_id)
    requires = list(map(Proof, organisation.requires))
    members = User.objects.filter(memberships__project__organisation=organisation).distinct()
    here = User.objects.filter(memberships__project=actor.project).order_by("email")
    return Requirements(
        requires=requires,
        has_provider=has_provider(),
        members=members.count(),
        without_two_factor=_lacking(members, [Proof.TWO_FACTOR]).count(),
        without_single_sign_on=_lacking(members, [Proof.SINGLE_SIGN_ON]).count(),
        not_ready=_lacking(members, requires).count(),
        not_ready_here=[user.email for user in _lacking(here, requires)],
    )


@transaction.atomic
def set_requirements(
    actor: Actor, change: RequirementsChange, session: Collection[Proof] | None = None
) -> Requirements:
    """`session` is what the author's session has shown; a key has none."""
    if not may_rename_organisation(actor):
        raise Forbidden("What the organisation requires is set by an admin of all its projects.")
    lock_until_commit("provision")
    organisation = Organisation.objects.get(pk=actor.project.organisation_id)
    before = values_of(organisation, "requires")
    wanted = [proof for proof in Proof if proof in change.requires]
    if added := [proof for proof in wanted if proof not in organisation.requires]:
        _check_locks_nobody_out(actor, added, session)
    organisation.requires = [proof.value for proof in wanted]
    organisation.save(update_fields=["requires"])
    record_changes(actor, Event.ORGANISATION_CHANGED, before, organisation, to=organisation)
    return requirements_of(actor)


def _check_locks_nobody_out(
    actor: Actor, added: list[Proof], session: Collection[Proof] | None
) -> None:
    if Proof.SINGLE_SIGN_ON in added and not has_provider():
        raise Conflict("This server has no provider. Its operator can set PRECEDENT_OIDC_ISSUER.")
    if actor.user is None:
        admins = User.objects.filter(
            memberships__project=actor.project, memberships__role=Role.ADMIN
        )
        if _lacking(admins, added).count() == admins.count():
            raise Conflict(f"No admin of this project has set up {named(added)} yet.")
        return
    has_set_up = account_proofs(actor.user)
    if lacking := [proof for proof in added if proof not in has_set_up]:
        raise Conflict(
            f"This would lock you out. Set up {named(lacking)} under “Your account” first."
        )
    if lacking := [proof for proof in added if session is not None and proof not in session]:
        raise Conflict(f"This would lock you out. Sign in again with {named(lacking)} first.")


def _lacking(people: QuerySet[User], proofs: Collection[Proof]) -> QuerySet[User]:
    lacks_one = Q(pk__in=[])
    for proof in proofs:
        lacks_one |= ~Q(pk__in=set_up_for(proof).values("user"))
    return people.filter(lacks_one)
