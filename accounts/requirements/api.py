from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from accounts.requirements import actions
from accounts.requirements.actions import Requirements, RequirementsChange


@endpoint(Right.ADMIN)
def get_requirements(actor: Actor) -> Requirements:
    """What the organisation requires at sign-in, and how many members have not set it up."""
    return actions.requirements_of(actor)


@endpoint(Right.ADMIN)
def set_requirements(actor: Actor, body: RequirementsChange) -> Requirements:
    """Require two-factor or single sign-on. A key can only if its project is the only one."""
    return actions.set_requirements(actor, body)


urlpatterns = [path("sign-in-requirements/", resource(get=get_requirements, put=set_requirements))]
