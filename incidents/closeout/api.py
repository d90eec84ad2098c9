from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from incidents.closeout.actions import close_out
from incidents.closeout.preview import Preview, preview
from incidents.closeout.replies import ClosedOut, present_closeout
from incidents.closeout.schemas import Closeout


@endpoint(Right.WRITE, status=201)
def file_closeout(actor: Actor, body: Closeout) -> ClosedOut:
    """Close an incident, or file one, and confirm, correct or retire what it touched.

    All of it is stored or none. A missing cause, fix or warning sign gets a nudge, not a refusal.
    """
    return present_closeout(close_out(actor, body))


@endpoint(Right.READ, replayable=False)
def preview_closeout(actor: Actor, body: Closeout) -> Preview:
    """What is known already, how the text would be split, and which facts to check."""
    return preview(actor, body)


urlpatterns = [
    path("closeouts/", resource(post=file_closeout)),
    path("closeouts/preview/", resource(post=preview_closeout)),
]
