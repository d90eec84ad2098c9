"""A project's agreement that its incidents may be sent to the LLM at one host."""

from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from pydantic import Field

from accounts.actor import Actor, Right
from accounts.log.entries import in_words, record
from accounts.log.events import Event
from accounts.models import Project
from foundation.errors import Conflict
from foundation.locks import lock_until_commit
from foundation.models import Job
from foundation.schema import Input, Line, Reply
from foundation.work.queue import Priority, enqueue
from incidents.models import Incident, Reading
from incidents.summaries.llm.questions import ASK, SUMMARISE


class LlmConsent(Input):
    host: Line = Field(description="The server's `host`, to opt in; empty to opt out.")


class LlmUse(Reply):
    enabled: bool = Field(description="Whether this project's incidents are sent to the LLM.")
    host: str = Field(description="Of the server's LLM; empty if it has none.")
    model: str
    encrypted: bool
    agreed_host: str = Field(description="What an admin opted in to, which may be an earlier host.")


def llm_host() -> str:
    return urlsplit(settings.LLM_BASE_URL).netloc.lower()


def uses_llm(project: Project) -> bool:
    return bool(project.llm_host) and project.llm_host == llm_host()


def llm_use(actor: Actor) -> LlmUse:
    actor.require(Right.ADMIN)
    return _use_of(actor.project)


def _use_of(project: Project) -> LlmUse:
    return LlmUse(
        enabled=uses_llm(project),
        host=llm_host(),
        model=settings.LLM_MODEL,
        encrypted=urlsplit(settings.LLM_BASE_URL).scheme == "https",
        agreed_host=project.llm_host,
    )


@transaction.atomic
def set_consent(actor: Actor, consent: LlmConsent) -> LlmUse:
    """A change forgets what an LLM chose, and has the project's incidents read again."""
    actor.require(Right.ADMIN)
    if consent.host and not llm_host():
        raise Conflict("This server has no LLM. Its operator can set PRECEDENT_LLM_BASE_URL.")
    if consent.host not in ("", llm_host()):
        raise Conflict(f"This server's LLM is at {llm_host()}, which is not the host agreed to.")
    lock_until_commit("provision")  # Which guards every change to a project's row.
    project = Project.objects.get(pk=actor.project.pk)
    if project.llm_host != consent.host:
        detail = f"From {in_words(project.llm_host)} to {in_words(consent.host)}"
        record(actor, Event.LLM_CONSENT_CHANGED, detail)
        project.llm_host = consent.host
        project.save(update_fields=["llm_host"])
        ids = [str(pk) for (pk,) in Incident.objects.filter(project=project).values_list("pk")]
        Reading.objects.filter(project=project).update(question=None, answer=None)
        Job.objects.filter(kind=ASK, subject__in=ids).delete()
        enqueue(SUMMARISE, ids, Priority.SUMMARISE_BULK, project.pk)
    return _use_of(project)
