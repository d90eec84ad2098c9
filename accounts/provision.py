"""Creates organisations, projects and keys by name, for the operator's commands."""

from itertools import count

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.text import slugify

from accounts.actor import Actor
from accounts.log.entries import OPERATOR, Author, record
from accounts.log.events import Event
from accounts.models import Organisation, Project, Scope
from accounts.tokens import describe_key, mint_key
from foundation.errors import Invalid
from foundation.locks import lock_until_commit


def free_slug(taken: QuerySet[Organisation] | QuerySet[Project], *wishes: str) -> str:
    """The first wish that is free as a slug, or else the last one with a number."""
    slugs = [slugify(wish)[:60] or "team" for wish in wishes]
    for slug in slugs:
        if not taken.filter(slug=slug).exists():
            return slug
    numbered = (f"{slugs[-1]}-{n}" for n in count(2))
    return next(slug for slug in numbered if not taken.filter(slug=slug).exists())


@transaction.atomic
def ensure_project(
    organisation_name: str, project_name: str, by: Actor | Author = OPERATOR
) -> Project:
    organisation_name, project_name = organisation_name.strip(), project_name.strip()
    if not organisation_name or not project_name:
        raise Invalid("An organisation and a project each need a name.")
    lock_until_commit("provision")
    organisations = Organisation.objects.all()
    organisation = organisations.filter(called(organisation_name)).first() or organisations.create(
        name=organisation_name, slug=free_slug(organisations, organisation_name)
    )
    if project := organisation.projects.filter(called(project_name)).first():
        return project
    project = Project.objects.create(
        organisation=organisation,
        name=project_name,
        slug=free_slug(Project.objects.all(), project_name, f"{organisation.slug}-{project_name}"),
    )
    record(by, Event.PROJECT_CREATED, f"“{project.name}”, in “{organisation.name}”", to=project)
    return project


def called(name: str) -> Q:
    return Q(name__iexact=name) | Q(slug=name)


@transaction.atomic
def create_key(organisation_name: str, project_name: str, scope: str = Scope.WRITE) -> str:
    project = ensure_project(organisation_name, project_name)
    key, token = mint_key(project, f"agent-{project.keys.count() + 1}", scope)
    record(OPERATOR, Event.KEY_CREATED, describe_key(key), to=project)
    return token
