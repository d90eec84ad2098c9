"""An incident's history page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from accounts.actor import Actor
from accounts.gate.pages import project_page
from foundation.pagination import Paging, paginate
from foundation.schema import parse_form
from incidents.record.history import IncidentChange, incident_history
from incidents.record.queries import find_incident

_HEADLINES = {
    "file": "Filed",
    "investigate": "Opened for an alert",
    "import": "Imported",
    "import undone": "Took back an import",
    "add": "Added",
    "edit": "Edited",
    "attempt": "Recorded an attempt",
    "pause": "Handed over",
    "resume": "Took it up",
    "close": "Ended",
    "closeout": "Closed out",
    "relate": "Linked",
    "unrelate": "Removed a link",
    "reuse": "Tried an earlier fix",
    "verify": "Verified",
    "confirm": "Confirmed the summary",
    "merge incidents": "Merged",
    "unmerge incidents": "Took back a merge",
    "archive": "Archived",
    "delete": "Deleted",
    "restore": "Restored",
    "purge": "Purged an entry",
    "review": "Decided in review",
    "audit": "Audited",
    "undo": "Undid a change",
}
_ALSO_OF_ENTRIES = ("add", "edit", "verify", "archive", "delete", "restore")


def _headline(step: IncidentChange) -> str:
    words = _HEADLINES.get(step.operation, step.operation.capitalize())
    if step.operation not in _ALSO_OF_ENTRIES or step.changes:
        return words
    return f"{words} {'an entry' if len(step.entries) == 1 else 'entries'}"


def _with_headlines(steps: list[IncidentChange]) -> list[tuple[str, IncidentChange]]:
    return [(_headline(step), step) for step in steps]


@project_page()
def history(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    paging = parse_form(Paging, request.GET)
    context = {
        "incident": find_incident(actor, number, include_deleted=True),
        "page": paginate(incident_history(actor, number)[::-1], paging, _with_headlines),
        "paging": paging,
    }
    return render(request, "incidents/history.html", context)


urlpatterns = [path("incidents/<int:number>/history/", history, name="incident-history")]
