from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from accounts.actor import Actor
from accounts.gate.pages import only_reads, project_page
from foundation.errors import Invalid, NotFound
from foundation.lookup import as_uuid
from foundation.schema import as_typed, parse
from incidents.recall.misses.diagnosis import diagnose
from incidents.recall.misses.schemas import MissQuestion
from memory.trace.queries import accesses_of


@project_page(acts=only_reads)
def why_missed(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = request.POST if request.method == "POST" else request.GET
    context: dict[str, Any] = {"form": form}
    where, expected = (as_typed(form.get(name, "")).strip() for name in ("where", "expected"))
    if where and expected:
        # Sessions are often named by UUIDs too, so the log decides which this is.
        is_recall = (uuid := as_uuid(where)) and accesses_of(actor).filter(pk=uuid).exists()
        question = {
            "recall_id" if is_recall else "session_id": where,
            "memory_id" if as_uuid(expected) else "text": expected,
        }
        try:
            context["found"] = diagnose(actor, parse(MissQuestion, question), form.get("chosen"))
        except (Invalid, NotFound) as problem:
            context["problem"] = problem
    return render(request, "trace/miss.html", context)


urlpatterns = [path("trace/why/", why_missed, name="why-missed")]
