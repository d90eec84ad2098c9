from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.pages import page_url, project_page
from foundation.errors import Conflict, Invalid
from foundation.pages import refused, saved
from foundation.schema import parse
from incidents.summaries.llm.consent import LlmConsent, llm_use, set_consent

TEMPLATE = "accounts/llm.html"


@project_page(Right.ADMIN)
def llm_settings(request: HttpRequest, actor: Actor) -> HttpResponse:
    context = {"llm": llm_use(actor)}
    if request.method != "POST":
        return render(request, TEMPLATE, context)
    try:
        use = set_consent(actor, parse(LlmConsent, {"host": request.POST.get("host")}))
    except (Invalid, Conflict) as problem:
        return refused(request, problem, TEMPLATE, context)
    state = "The LLM is on." if use.enabled else "The LLM is off, and nothing more is sent."
    return saved(request, f"{state} Incidents are being read again.", page_url(actor, "llm"))


urlpatterns = [path("settings/llm/", llm_settings, name="llm")]
