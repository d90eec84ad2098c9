from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import only_reads, page_url, project_page
from foundation.errors import Invalid
from foundation.pages import refused, saved
from foundation.schema import parse_form
from memory.facts.schemas import Reason
from precedent.erasure.actions import erase_text
from precedent.erasure.purge import purge_fact
from precedent.erasure.schemas import MOST_CHARACTERS, NewErasure

TEMPLATE = "erasure/erase.html"


# Its outcome is not remembered, since that would keep the text. A repeat does no harm.
@project_page(Right.ADMIN, acts=only_reads)
@never_cache
def erase(request: HttpRequest, actor: Actor) -> HttpResponse:
    context = {"most": MOST_CHARACTERS}
    if request.method != "POST":
        return render(request, TEMPLATE, context)
    try:
        wanted = parse_form(NewErasure, request.POST)
    except Invalid as problem:
        return refused(request, problem, TEMPLATE, context)
    form = {} if wanted.confirm else {"text": wanted.text}
    return render(request, TEMPLATE, context | {"erasure": erase_text(actor, wanted), "form": form})


@project_page(Right.ADMIN)
@require_POST
def purge(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponse:
    purged = purge_fact(actor, memory_id, parse_form(Reason, request.POST).reason).value
    if purged.places or purged.copies:
        return render(request, "erasure/purged.html", {"purged": purged})
    text = "Purged. Its sentences and names were found nowhere else here, but backups hold them."
    return saved(request, text, page_url(actor, "fact-history", memory_id))


urlpatterns = [
    path("settings/erase/", erase, name="erase"),
    path("facts/<uuid:memory_id>/purge/", purge, name="fact-purge"),
]
