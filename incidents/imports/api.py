from django.core.files.uploadedfile import UploadedFile
from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.pagination import Page, Paging, paginate
from foundation.schema import Reply
from incidents.imports import actions, drafts
from incidents.imports.jobs import advance_in_request
from incidents.imports.queries import find_import, find_item, imports_of, items_of
from incidents.imports.replies import (
    ImportOut,
    ImportSummary,
    ItemOut,
    present_import,
    present_items,
    present_summaries,
)
from incidents.imports.schemas import (
    DateAnswer,
    FileCorrection,
    FileOptions,
    ImportOptions,
    ItemCorrection,
    ItemQuery,
    PreviewFlag,
)
from incidents.imports.uploads import add_files, start_import
from incidents.record.replies import IncidentOut, present_incidents


class Discarded(Reply):
    discarded: bool = True


@endpoint(Right.WRITE, status=201)
def upload(
    actor: Actor, query: PreviewFlag, form: ImportOptions, files: list[UploadedFile]
) -> ImportOut:
    """Import documents, tables, zips of them, or a project export.

    The format is told from the content. Unless a preview is asked for, the incidents are filed;
    a large import goes on in the background while its `status` is `running`.
    """
    form.preview = form.preview or query.preview
    return present_import(advance_in_request(start_import(actor, files, form)))


@endpoint(Right.READ)
def list_imports(actor: Actor, query: Paging) -> Page[ImportSummary]:
    """List imports, newest first."""
    return paginate(imports_of(actor), query, present_summaries)


@endpoint(Right.READ)
def get(actor: Actor, import_id: str) -> ImportOut:
    """Read an import's progress and its report for each file."""
    return present_import(find_import(actor, import_id))


@endpoint(Right.READ)
def list_items(actor: Actor, query: ItemQuery, import_id: str) -> Page[ItemOut]:
    """List what became, or would become, of each document and row."""
    return paginate(items_of(find_import(actor, import_id), query), query, present_items)


@endpoint(Right.WRITE)
def add(actor: Actor, form: FileOptions, files: list[UploadedFile], import_id: str) -> ImportOut:
    """Add files to a preview."""
    return present_import(advance_in_request(add_files(actor, import_id, files, form)))


@endpoint(Right.WRITE)
def correct_file(actor: Actor, body: FileCorrection, import_id: str, file_id: str) -> ImportOut:
    """Correct a file's column mapping, date order or service in a preview, or leave it out."""
    return present_import(advance_in_request(actions.correct_file(actor, import_id, file_id, body)))


@endpoint(Right.WRITE)
def correct_item(actor: Actor, body: ItemCorrection, import_id: str, item_id: int) -> ItemOut:
    """Correct one document or row in a preview, or leave it out."""
    batch = advance_in_request(actions.correct_item(actor, import_id, item_id, body))
    return present_items([find_item(batch, item_id)])[0]


@endpoint(Right.WRITE)
def answer(actor: Actor, body: DateAnswer, import_id: str) -> ImportOut:
    """Say whether the day or the month comes first, for every file that asks."""
    return present_import(advance_in_request(actions.answer_dates(actor, import_id, body)))


@endpoint(Right.WRITE)
def confirm(actor: Actor, import_id: str) -> ImportOut:
    """File what a preview shows."""
    return present_import(advance_in_request(actions.confirm_import(actor, import_id)))


@endpoint(Right.WRITE)
def discard(actor: Actor, import_id: str) -> Discarded:
    """Discard a preview."""
    actions.discard_import(actor, import_id)
    return Discarded()


@endpoint(Right.WRITE)
def undo(actor: Actor, import_id: str) -> ImportOut:
    """Undo a whole import. What people have changed since is kept."""
    return present_import(advance_in_request(actions.undo_import(actor, import_id)))


@endpoint(Right.READ)
def list_drafts(actor: Actor, query: Paging) -> Page[IncidentOut]:
    """List the draft incidents that await a decision."""
    return paginate(drafts.drafts_of(actor), query, present_incidents)


@endpoint(Right.WRITE)
def accept_drafts(actor: Actor, body: drafts.DraftChoice) -> drafts.Decided:
    """Make drafts current, so that recall gives them."""
    return drafts.accept_drafts(actor, body)


@endpoint(Right.WRITE)
def discard_drafts(actor: Actor, body: drafts.DraftChoice) -> drafts.Decided:
    """Delete drafts. Importing the same transcripts again does not bring them back."""
    return drafts.discard_drafts(actor, body)


urlpatterns = [
    path("imports/", resource(get=list_imports, post=upload)),
    path("imports/<str:import_id>/", resource(get=get, delete=discard)),
    path("imports/<str:import_id>/files/", resource(post=add)),
    path("imports/<str:import_id>/files/<str:file_id>/", resource(patch=correct_file)),
    path("imports/<str:import_id>/items/", resource(get=list_items)),
    path("imports/<str:import_id>/items/<int:item_id>/", resource(patch=correct_item)),
    path("imports/<str:import_id>/answer/", resource(post=answer)),
    path("imports/<str:import_id>/confirm/", resource(post=confirm)),
    path("imports/<str:import_id>/undo/", resource(post=undo)),
    path("drafts/", resource(get=list_drafts)),
    path("drafts/accept/", resource(post=accept_drafts)),
    path("drafts/discard/", resource(post=discard_drafts)),
]
