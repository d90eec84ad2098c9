"""What page views share: response headers, the reader's zone, and the two ends of a form."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.utils.cache import patch_cache_control, patch_vary_headers
from django_htmx.http import HttpResponseClientRedirect

from foundation.days import as_time_of_day, bare_day, close_of
from foundation.edits import STALE, Clash, StaleEdit, own_edits, revision_to_send, unopposed_edits
from foundation.errors import Invalid, Problem
from foundation.schema import as_typed

# No form-action: browsers apply it to the redirect that leads to a single sign-on provider.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "frame-ancestors 'none'"
)

DATE_FILTERS = ("after", "before", "as_of")

Handler = Callable[[HttpRequest], HttpResponseBase]


def page_headers(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.get("Content-Type", "").startswith("text/html"):
            response.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
            # One address gives a page or a fragment, and Back must never show the fragment.
            patch_vary_headers(response, ["HX-Request"])
            patch_cache_control(response, private=True)
        return response

    return middleware


def wants_fragment(request: HttpRequest) -> bool:
    return request.headers.get("HX-Request") == "true"


def _zone_called(name: str) -> tzinfo | None:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None


def reader_zone(request: HttpRequest) -> tzinfo:
    return _zone_called(request.COOKIES.get("zone", "UTC")) or UTC


def _sent(request: HttpRequest) -> QueryDict:
    return request.POST if request.method == "POST" else request.GET


def _read_time(form: QueryDict, name: str, zone: tzinfo) -> datetime:
    try:
        moment = datetime.fromisoformat(form.get(name, ""))
    except ValueError:
        raise Invalid("is not a date such as 2026-03-31", field=name) from None
    if not 1000 <= moment.year <= 9000:
        raise Invalid("the year must be between 1000 and 9000", field=name)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def typed_times(request: HttpRequest, *names: str) -> dict[str, datetime]:
    """The filled-in date and time inputs among `names`, read in the reader's zone."""
    form, zone = _sent(request), reader_zone(request)
    return {name: as_time_of_day(_read_time(form, name, zone)) for name in names if form.get(name)}


def time_input(request: HttpRequest, moment: datetime) -> str:
    """As a date and time input shows it. A bare day stays the day that it is."""
    return f"{moment.astimezone(UTC if bare_day(moment) else reader_zone(request)):%Y-%m-%dT%H:%M}"


def filter_zone(request: HttpRequest) -> tzinfo | None:
    """The zone of a page's date filters; None if the address names one that does not exist.

    It travels with the dates, so that an address finds the same for whoever opens it.
    """
    form = _sent(request)
    if any(form.get(name) for name in DATE_FILTERS):
        return _zone_called(form.get("zone") or "UTC")
    return reader_zone(request)


def date_filters(request: HttpRequest, *names: str) -> dict[str, datetime]:
    """The filled-in filters among `names`. A day in `as_of` takes in all of that day."""
    form, zone = _sent(request), filter_zone(request)
    if zone is None:
        raise Invalid("is not a time zone such as Europe/Berlin", field="zone")
    times = {name: _read_time(form, name, zone) for name in names if form.get(name)}
    if "as_of" in times and form["as_of"] == times["as_of"].date().isoformat():
        times["as_of"] = close_of(times["as_of"].date(), zone)
    return times


def form_values(request: HttpRequest, source: object, names: Iterable[str]) -> dict[str, str]:
    """The source's attributes as an edit form shows them."""

    def shown(value: object) -> str:
        if isinstance(value, datetime):
            return time_input(request, value)
        return ", ".join(value) if isinstance(value, list) else as_typed(str(value or ""))

    return {name: shown(getattr(source, name)) for name in names}


def edited_values(request: HttpRequest, shown: dict[str, str]) -> dict[str, Any]:
    """Only what the form's user changed, so that saving never rounds an untouched time.

    `shown` is `form_values` of what is stored now. A field that both changed is a `StaleEdit`.
    """
    return input_values(request, unopposed_edits(request.POST, shown))


def input_values(request: HttpRequest, typed: dict[str, str]) -> dict[str, Any]:
    """The reverse of `form_values`."""
    edited: dict[str, Any] = dict(typed)
    times = [name for name in edited if name.endswith("_at")]
    if edited.get("topics") == "":
        edited["topics"] = []
    return edited | dict.fromkeys(times) | typed_times(request, *times)


def edit_notes(request: HttpRequest, revision: int) -> dict[str, Any]:
    """The `revision` and `reason` that go with `edited_values`, given the revision stored now."""
    reason = request.POST.get("reason", "")
    return {"revision": revision_to_send(request.POST, revision), "reason": reason}


def redaction_note(kinds: Sequence[str]) -> str:
    """To follow a success message."""
    return f" Secrets were removed first: {', '.join(kinds).replace('_', ' ')}." if kinds else ""


def problem_page(request: HttpRequest, problem: Problem) -> HttpResponse:
    shown = {"status": problem.status, "detail": problem.detail}
    return render(request, "error.html", shown, status=problem.status)


def go_to(request: HttpRequest, to: str) -> HttpResponse:
    return HttpResponseClientRedirect(to) if wants_fragment(request) else HttpResponseRedirect(to)


class Saved(HttpResponse):
    """A redirect that knows its message, so that a repeat of the form can be told the same."""

    def __init__(self, request: HttpRequest, message: str, to: str, undo: str) -> None:
        redirect = go_to(request, to)
        super().__init__(status=redirect.status_code, headers=dict(redirect.headers))
        self.message, self.url, self.undo = message, to, undo


def saved(request: HttpRequest, text: str, to: str, undo: str = "") -> HttpResponse:
    """Ends a form that worked. `undo` is the path that an Undo button beside the text posts to."""
    messages.success(request, text, extra_tags=undo)
    return Saved(request, text, to, undo)


def refused(
    request: HttpRequest, problem: Problem, template: str, context: dict[str, Any]
) -> HttpResponse:
    """Shows a form again, with the reason as `problem` and what was typed as `form`."""
    shown = {**context, "problem": problem, "form": request.POST}
    return render(request, template, shown, status=problem.status)


def refused_edit(
    request: HttpRequest, problem: Problem, template: str, context: dict[str, Any]
) -> HttpResponse:
    """As `refused`, for a context that holds the stored `form` values and `revision`.

    The form comes back as what is stored now, with its user's own edits on top.
    """
    stored = context["form"]
    own = own_edits(request.POST, stored)
    if problem.code == STALE and not isinstance(problem, StaleEdit):
        problem = StaleEdit([Clash(name, stored[name], typed) for name, typed in own.items()])
    shown = context | {"problem": problem, "form": request.POST.dict() | stored | own}
    return render(request, template, shown | {"stored": stored}, status=problem.status)
