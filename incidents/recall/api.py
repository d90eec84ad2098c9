from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from incidents.recall import answer
from incidents.recall.gists import RecallGist, SearchGist
from incidents.recall.misses.diagnosis import diagnose
from incidents.recall.misses.replies import Diagnosis
from incidents.recall.misses.schemas import MissQuestion
from incidents.recall.replies import RecallReply, SearchReply
from incidents.recall.schemas import RecallRequest


@endpoint(Right.READ, replayable=False)
def recall(actor: Actor, body: RecallRequest) -> RecallReply | RecallGist:
    """Has this happened before?

    The nearest incidents and facts, best first. Under `no_match` they are listed but marked weak.
    """
    return (answer.recall_briefly if body.view == "brief" else answer.recall)(actor, body)


@endpoint(Right.READ, replayable=False)
def search(actor: Actor, body: RecallRequest) -> SearchReply | SearchGist:
    """Search facts; each comes with its incident's cause, fix and warning sign."""
    return (answer.search_briefly if body.view == "brief" else answer.search)(actor, body)


@endpoint(Right.READ, replayable=False)
def why_missed(actor: Actor, body: MissQuestion) -> Diagnosis:
    """Why did a session or a recall miss the fact that was expected?"""
    return diagnose(actor, body)


urlpatterns = [
    path("misses/", resource(post=why_missed)),
    path("recall/", resource(post=recall)),
    path("search/", resource(post=search)),
]
