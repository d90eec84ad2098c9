from typing import get_args
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import page_url, project_page
from foundation.edits import own_edits
from foundation.errors import Conflict, Invalid, TooLarge
from foundation.pages import refused, saved
from foundation.pagination import Paging, paginate
from foundation.schema import parse, parse_form
from incidents.imports import actions, drafts, forms
from incidents.imports.jobs import advance_in_request
from incidents.imports.queries import find_import, find_item, imports_of, items_of
from incidents.imports.readers.tables.columns import Field
from incidents.imports.replies import present_import, present_items, present_summaries
from incidents.imports.schemas import FileCorrection, ImportOptions, ItemQuery
from incidents.imports.uploads import start_import
from incidents.models import Import
from incidents.record.replies import present_incidents
from memory.models import Kind

_FIELD_NAMES = {
    "id": "Its id",
    "date": "When it began",
    "ended": "When it ended",
    "url": "Link to the source",
    "text": "Text to split at labels",
    "note": "Searchable note",
    "detail": "Keep, not searched",
    "ignore": "Leave out",
}
FIELDS = [(f, _FIELD_NAMES.get(f, f.replace("_", " ").capitalize())) for f in get_args(Field)]
DATE_ORDERS = [("day_first", "Day first"), ("month_first", "Month first")]


def _to_import(actor: Actor, batch: Import) -> HttpResponse:
    return HttpResponseRedirect(page_url(actor, "import", advance_in_request(batch).pk))


@project_page()
def imports(request: HttpRequest, actor: Actor) -> HttpResponse:
    paging = parse_form(Paging, request.GET)
    context = {
        "page": paginate(imports_of(actor), paging, present_summaries),
        "paging": paging,
        "draft_count": drafts.drafts_of(actor).count(),
        "most_bytes": settings.MAX_ARCHIVE_BYTES,
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
    }
    if request.method != "POST":
        return render(request, "imports/start.html", context)
    try:
        options = parse_form(ImportOptions, request.POST, preview=True)
        return _to_import(actor, start_import(actor, request.FILES.getlist("file"), options))
    except (Invalid, TooLarge) as problem:
        return refused(request, problem, "imports/start.html", context)


@project_page()
def report(request: HttpRequest, actor: Actor, import_id: UUID) -> HttpResponse:
    batch, query = find_import(actor, import_id), parse_form(ItemQuery, request.GET)
    shown = present_import(batch)
    context = {
        "batch": batch,
        "report": shown,
        "counts": {name: count for name, count in shown.counts if count and name != "pending"},
        "items": paginate(items_of(batch, query), query, present_items),
        "query": query,
        "questions": [file for file in shown.files if file.question],
        "remarks": [file for file in shown.files if file.message],
        "tables": forms.table_forms(shown.files, request.POST),
        "is_export": any(file.format == "export" and file.status == "read" for file in shown.files),
        "has_drafts": batch.items.filter(incident__state="draft").exists(),
        "fields": FIELDS,
        "date_orders": DATE_ORDERS,
    }
    return render(request, "imports/report.html", context)


def _changed_on_screen(
    request: HttpRequest, actor: Actor, import_id: UUID
) -> dict[UUID, FileCorrection]:
    tables = forms.table_forms(present_import(find_import(actor, import_id)).files, request.POST)
    return {table.file.id: table.correction() for table in tables if table.edits}


@project_page(Right.WRITE)
@require_POST
def correct_file(
    request: HttpRequest, actor: Actor, import_id: UUID, file_id: UUID
) -> HttpResponse:
    corrections = _changed_on_screen(request, actor, import_id)
    if "answer" in request.POST:
        given = corrections.get(file_id, FileCorrection()).model_dump(exclude_unset=True)
        corrections[file_id] = parse(FileCorrection, given | {"date_order": request.POST["answer"]})
    return _to_import(actor, actions.correct_files(actor, import_id, corrections))


@project_page(Right.WRITE)
def correct_item(request: HttpRequest, actor: Actor, import_id: UUID, item_id: int) -> HttpResponse:
    batch = find_import(actor, import_id)
    if not batch.is_preview:
        return HttpResponseRedirect(page_url(actor, "import", batch.pk))
    stored = find_item(batch, item_id)
    [item] = present_items([stored])
    values = forms.item_values(item, skip=stored.corrections.get("skip", "skip" in stored.choices))
    context = {"batch": batch, "item": item, "kinds": Kind.choices, "entries": item.entries}
    context["types"] = [("incident", "An incident"), ("runbook", "A runbook")]
    context |= {
        "values": values,
        "stored": values,
        "is_corrected": any(stored.choices.values()) or bool(stored.chosen_type),
    }
    if request.method != "POST":
        return render(request, "imports/item.html", context)
    try:
        correction = forms.item_correction(request.POST, values)
        return _to_import(actor, actions.correct_item(actor, import_id, item_id, correction))
    except (Invalid, Conflict) as problem:
        own = own_edits(forms.typed_item(request.POST), values)
        if "entries" in own:
            context["entries"] = forms.typed_entries(request.POST)
        return refused(request, problem, "imports/item.html", context | {"values": values | own})


@project_page(Right.WRITE)
@require_POST
def confirm(request: HttpRequest, actor: Actor, import_id: UUID) -> HttpResponse:
    corrections = _changed_on_screen(request, actor, import_id)
    return _to_import(actor, actions.confirm_import(actor, import_id, corrections))


@project_page(Right.WRITE)
@require_POST
def undo(request: HttpRequest, actor: Actor, import_id: UUID) -> HttpResponse:
    return _to_import(actor, actions.undo_import(actor, import_id))


@project_page(Right.WRITE)
@require_POST
def discard(request: HttpRequest, actor: Actor, import_id: UUID) -> HttpResponse:
    actions.discard_import(actor, import_id)
    return saved(request, "The preview was discarded.", page_url(actor, "imports"))


@project_page()
def draft_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    paging = parse_form(Paging, request.GET)
    context = {
        "page": paginate(drafts.drafts_of(actor), paging, present_incidents),
        "paging": paging,
    }
    if request.method != "POST":
        return render(request, "imports/drafts.html", context)
    verb, _, scope = request.POST.get("action", "").partition(" ")
    operations = {"accept": drafts.accept_drafts, "discard": drafts.discard_drafts}
    try:
        actor.require(Right.WRITE)
        if verb not in operations:
            raise Invalid("must be accept or discard", field="action")
        ticked: dict[str, object] = {"ids": request.POST.getlist("ids")}
        chosen = {"all": True} if scope == "all" else ticked
        decided = operations[verb](actor, parse(drafts.DraftChoice, chosen))
    except Invalid as problem:
        return refused(request, problem, "imports/drafts.html", context)
    text = f"{decided.count} draft{pluralize(decided.count)} {verb}ed."
    return saved(request, text, request.path, undo=page_url(actor, "undo", decided.change_id))


urlpatterns = [
    path("imports/", imports, name="imports"),
    path("imports/<uuid:import_id>/", report, name="import"),
    path("imports/<uuid:import_id>/files/<uuid:file_id>/", correct_file, name="import-file"),
    path("imports/<uuid:import_id>/items/<int:item_id>/", correct_item, name="import-item"),
    path("imports/<uuid:import_id>/confirm/", confirm, name="import-confirm"),
    path("imports/<uuid:import_id>/discard/", discard, name="import-discard"),
    path("imports/<uuid:import_id>/undo/", undo, name="import-undo"),
    path("drafts/", draft_list, name="drafts"),
]
