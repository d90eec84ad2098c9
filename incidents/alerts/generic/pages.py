import json
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import page_url, project_page
from foundation.edits import StaleEdit, own_edits, unopposed_edits
from foundation.errors import Invalid, Problem, TooLarge
from foundation.pages import saved
from incidents.alerts.generic import actions
from incidents.alerts.generic.document import as_document
from incidents.alerts.generic.form import as_mapping, as_values, controls_for
from incidents.alerts.generic.guess import guess_mapping
from incidents.alerts.generic.intake import mapping_of
from incidents.alerts.generic.mapping import preview
from incidents.alerts.generic.recipes import RECIPES
from incidents.alerts.generic.schemas import MappingPreview
from incidents.alerts.sources import present_source
from incidents.models import AlertSource


def _saves(request: HttpRequest) -> bool:
    return "go" not in request.POST


@project_page(Right.ADMIN, acts=_saves)
@never_cache
def mapping_page(request: HttpRequest, actor: Actor, source_id: UUID) -> HttpResponse:
    source = actions.find_generic(actor, source_id)
    if request.method != "POST":
        return _show(request, source)
    stored = as_values(mapping_of(source))
    if not _saves(request):
        values = {name: request.POST.get(name, "") for name in stored}
        if request.POST["go"] == "guess" and source.sample is not None:
            values = as_values(guess_mapping(source.sample, values["each"][:200]))
        return _show(request, source, values)
    try:
        mapping = as_mapping(stored | unopposed_edits(request.POST, stored))
        released = actions.save_mapping(actor, source_id, mapping).released
    except (Invalid, StaleEdit) as problem:
        return _show(request, source, stored | own_edits(request.POST, stored), problem)
    read = f" {released} held {pluralize(released, 'delivery was,deliveries were')} read."
    return saved(request, "The mapping was saved." + (read if released else ""), request.path)


@project_page(Right.ADMIN)
@require_POST
@never_cache
def sample(request: HttpRequest, actor: Actor, source_id: UUID) -> HttpResponse:
    try:
        actions.set_sample(actor, source_id, request.POST.get("sample", "").encode())
    except (Invalid, TooLarge) as problem:
        return _show(request, actions.find_generic(actor, source_id), problem=problem)
    return saved(request, "The sample was saved.", page_url(actor, "alert-mapping", source_id))


@project_page(Right.ADMIN)
@require_POST
def discard(request: HttpRequest, actor: Actor, source_id: UUID) -> HttpResponse:
    actions.discard_deliveries(actor, source_id)
    return saved(request, "Discarded.", page_url(actor, "alert-mapping", source_id))


def _show(
    request: HttpRequest,
    source: AlertSource,
    values: dict[str, str] | None = None,
    problem: Problem | None = None,
) -> HttpResponse:
    state, picked = actions.present_mapping(source), RECIPES.get(request.GET.get("recipe", ""))
    first = picked.mapping if picked else state.mapping or state.suggested
    recipe = next((each for each in RECIPES.values() if each.mapping == first), None)
    values, document = values or as_values(first), source.sample
    if document is None and recipe:
        document = as_document(recipe.example)
    try:
        shown = preview(document, as_mapping(values), timezone.now())
    except Invalid as bad:
        shown = MappingPreview(errors={bad.field.partition(".")[0]: _reason(bad)})
    each, sections = controls_for(values, document, shown)
    context = {
        "source": present_source(source),
        "state": state,
        "sample": source.sample is not None and json.dumps(document, indent=2, ensure_ascii=False),
        "sample_error": _reason(problem) if problem and problem.field == "sample" else "",
        "recipes": RECIPES.values(),
        "recipe": recipe,
        "has_fields": document is not None or first is not None,
        "stored": as_values(state.mapping),
        "is_saved": values == as_values(state.mapping),
        "each": each,
        "sections": sections,
        "preview": shown,
        "problem": problem,
    }
    return render(
        request, "alerts/mapping.html", context, status=problem.status if problem else 200
    )


def _reason(problem: Problem) -> str:
    return problem.detail.removeprefix(f"{problem.field}: ")


_SOURCE = "settings/alerts/<uuid:source_id>"
urlpatterns = [
    path(f"{_SOURCE}/mapping/", mapping_page, name="alert-mapping"),
    path(f"{_SOURCE}/mapping/sample/", sample, name="alert-sample"),
    path(f"{_SOURCE}/mapping/discard/", discard, name="alert-discard"),
]
