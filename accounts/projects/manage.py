from collections.abc import Collection
from typing import Annotated, Literal
from urllib.parse import urlsplit
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from pydantic import AfterValidator, Field

from accounts.actor import Actor, Right
from accounts.log.entries import Author, record, record_changes, values_of
from accounts.log.events import Event
from accounts.models import Organisation, Project, Proof, Role
from accounts.provision import called, ensure_project
from accounts.requirements.proofs import check_session
from foundation.errors import Conflict, Forbidden
from foundation.locks import lock_until_commit
from foundation.schema import Input, Line, Name, Reply

Personal = Literal["email_address", "phone_number", "card_number"]


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname):
        raise ValueError("must be a web address such as https://github.com/acme/shop")
    if "@" in parts.netloc or parts.query:
        raise ValueError("must not hold a user name, a password or a query")
    return url.rstrip("/").removesuffix(".git")


class NewProject(Input):
    name: Name
    organisation: Name = Field(description="Only the server's owner may name a new one.")


class ProjectChange(Input):
    """What is left out stays as it is."""

    name: Name | None = None
    organisation_name: Name | None = None
    repository_url: Annotated[Line, AfterValidator(_web_address)] | None = None
    shares_patterns: bool | None = None
    masks: list[Personal] | None = Field(
        None, description="Personal details to redact from now on, along with secrets."
    )
    deletion_cap: int | None = Field(
        None,
        ge=0,
        le=10**9,
        description="The most facts that one key may delete or archive in a day; 0 for no limit.",
    )


class OrganisationReply(Reply):
    id: UUID
    name: str
    slug: str


class ProjectReply(Reply):
    id: UUID
    name: str
    slug: str
    organisation: OrganisationReply
    repository_url: str
    shares_patterns: bool
    masks: list[Personal]
    deletion_cap: int


def organisations_open_to(user: User) -> QuerySet[Organisation]:
    """Where this person may add a project."""
    organisations = Organisation.objects.order_by("name")
    if user.is_superuser:
        return organisations
    administered = user.memberships.filter(role=Role.ADMIN)
    return organisations.filter(pk__in=administered.values("project__organisation"))


@transaction.atomic
def create_project(author: Actor | Author, new: NewProject, shown: Collection[Proof]) -> Project:
    """`shown` is what the author's session, or a key's owner, has to show."""
    if (user := author.user) is None:
        raise Forbidden("A new project needs a person as its admin: use a personal key.")
    lock_until_commit("provision")
    organisation = organisations_open_to(user).filter(called(new.organisation)).first()
    if organisation is None and not user.is_superuser:
        raise Forbidden("You can add a project only to an organisation in which you are an admin.")
    if organisation:
        check_session(organisation, shown)
    if organisation and organisation.projects.filter(called(new.name)).exists():
        raise Conflict("the organisation has a project of this name", field="name")
    project = ensure_project(new.organisation, new.name, author)
    project.memberships.create(user=user, role=Role.ADMIN)
    record(author, Event.MEMBER_ADDED, f"{user.email}, as admin", to=project)
    return project


def may_rename_organisation(actor: Actor) -> bool:
    """It takes an admin of every project in it."""
    others = actor.project.organisation.projects.exclude(pk=actor.project.pk)
    if actor.user and not actor.key:
        if actor.user.is_superuser:
            return True
        administered = actor.user.memberships.filter(role=Role.ADMIN)
        others = others.exclude(pk__in=administered.values("project"))
    return actor.can_administer and not others.exists()


@transaction.atomic
def change_project(actor: Actor, change: ProjectChange) -> Project:
    """A new name keeps the slug, so links stay good."""
    actor.require(Right.ADMIN)
    lock_until_commit("provision")
    project = Project.objects.select_related("organisation").get(pk=actor.project.pk)
    siblings = project.organisation.projects.exclude(pk=project.pk)
    if change.name and siblings.filter(called(change.name)).exists():
        raise Conflict("the organisation has a project of this name", field="name")
    if change.organisation_name and change.organisation_name != project.organisation.name:
        _rename_organisation(actor, project.organisation, change.organisation_name)
    values = change.model_dump(exclude={"organisation_name"}, exclude_none=True)
    before = values_of(project, *values)
    for name, value in values.items():
        setattr(project, name, value)
    project.save()
    record_changes(actor, Event.PROJECT_CHANGED, before, project)
    return project


def _rename_organisation(actor: Actor, organisation: Organisation, name: str) -> None:
    if not may_rename_organisation(actor):
        raise Forbidden("Renaming the organisation needs an admin of all its projects.")
    if Organisation.objects.exclude(pk=organisation.pk).filter(called(name)).exists():
        raise Conflict("this name is taken", field="organisation_name")
    before, organisation.name = values_of(organisation, "name"), name
    organisation.save(update_fields=["name"])
    record_changes(actor, Event.ORGANISATION_CHANGED, before, organisation, to=organisation)
