from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from accounts.projects import manage
from accounts.projects.manage import NewProject, ProjectChange, ProjectReply
from accounts.requirements.proofs import account_proofs


@endpoint(Right.READ)
def get_project(actor: Actor) -> ProjectReply:
    """The key's project and its settings."""
    return ProjectReply.model_validate(actor.project)


@endpoint(Right.ADMIN)
def change_project(actor: Actor, body: ProjectChange) -> ProjectReply:
    """Change the project's name, repository or sharing, or its organisation's name."""
    return ProjectReply.model_validate(manage.change_project(actor, body))


@endpoint(Right.ADMIN, status=201)
def create_project(actor: Actor, body: NewProject) -> ProjectReply:
    """Add a project, with the key's owner as its admin."""
    shown = account_proofs(actor.user) if actor.user else ()
    return ProjectReply.model_validate(manage.create_project(actor, body, shown))


urlpatterns = [
    path("project/", resource(get=get_project, patch=change_project)),
    path("projects/", resource(post=create_project)),
]
