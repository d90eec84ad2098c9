from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from incidents.summaries.llm.consent import LlmConsent, LlmUse, llm_use, set_consent


@endpoint(Right.ADMIN)
def get_llm_use(actor: Actor) -> LlmUse:
    """The server's LLM, and whether this project's incidents are sent to it."""
    return llm_use(actor)


@endpoint(Right.ADMIN)
def set_llm_consent(actor: Actor, body: LlmConsent) -> LlmUse:
    """Opt in to the LLM at the named host, or out. The project's incidents are read again."""
    return set_consent(actor, body)


urlpatterns = [path("project/llm/", resource(get=get_llm_use, put=set_llm_consent))]
