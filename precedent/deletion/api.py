from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from precedent.deletion import actions
from precedent.deletion.actions import ProjectContents, ProjectDeletion


# The reply cannot be kept for a retry, since the key goes with the project.
@endpoint(Right.ADMIN, replayable=False)
def delete_project(actor: Actor, body: ProjectDeletion) -> ProjectContents:
    """Delete the key's project and all that it holds, for good. Export it first."""
    return actions.delete_project(actor, body)


urlpatterns = [path("project/delete/", resource(post=delete_project))]
