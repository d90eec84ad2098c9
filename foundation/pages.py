"""What page views share: response headers, the reader's zone, and the two ends of a form."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, tzinfo
from functools import wraps
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.utils.cache import patch_cache_control, patch_vary_headers

from foundation.errors import Invalid, Problem
from foundation.schema import as_typed

# No form-action: browsers apply it to the redirect that leads to a single sign-on provider.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "frame-ancestors 'none'"
)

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


def reader_zone(request: HttpRequest) -> tzinfo:
    try:
        return ZoneInfo(request.COOKIES.get("zone", "UTC"))
    except (KeyError, ValueError, OSError):
        return UTC


def typed_times(request: HttpRequest, *names: str) -> dict[str, datetime]:
    """The filled-in date and time inputs among `names`, read in the reader's zone."""
    form = request.POST if request.method == "POST" else request.GET
    times = {}
    for name in names:
        if typed := form.get(name):
            try:
                moment = datetime.fromisoformat(typed)
            except ValueError:
                raise Invalid("is not a date such as 2026-03-31", field=name) from None
            times[name] = moment if moment.tzinfo else moment.replace(tzinfo=reader_zone(request))
    return times


def form_values(request: HttpRequest, source: object, names: Iterable[str]) -> dict[str, str]:
    """The source's attributes as an edit form shows them."""

    def shown(value: object) -> str:
        if isinstance(value, datetime):
            return f"{value.astimezone(reader_zone(request)):%Y-%m-%dT%H:%M}"
        return ", ".join(value) if isinstance(value, list) else as_typed(str(value or ""))

    return {name: shown(getattr(source, name)) for name in names}


def edited_values(request: HttpRequest, shown: dict[str, str]) -> dict[str, Any]:
    """Only what differs from `form_values`, so that saving never rounds an untouched time."""
    typed = {name: as_typed(request.POST.get(name, old)) for name, old in shown.items()}
    edited: dict[str, Any] = {name: new for name, new in typed.items() if new != shown[name]}
    times = [name for name in edited if name.endswith("_at")]
    if edited.get("topics") == "":
        edited["topics"] = []
    return edited | dict.fromkeys(times) | typed_times(request, *times)


def redaction_note(kinds: Sequence[str]) -> str:
    """To follow a success message."""
    return f" Secrets were removed first: {', '.join(kinds).replace('_', ' ')}." if kinds else ""


def problem_page(request: HttpRequest, problem: Problem) -> HttpResponse:
    shown = {"status": problem.status, "detail": problem.detail}
    return render(request, "error.html", shown, status=problem.status)


def showing_problems(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For a view outside any project: what it does not handle is shown on an error page."""

    @wraps(view)
    def guarded(request: HttpRequest, **path: Any) -> HttpResponse:
        try:
            return view(request, **path)
        except Problem as problem:
            return problem_page(request, problem)

    return guarded


def saved(request: HttpRequest, text: str, to: str, undo: str = "") -> HttpResponse:
    """Ends a form that worked. `undo` is the path that an Undo button beside the text posts to."""
    messages.success(request, text, extra_tags=undo)
    return HttpResponseRedirect(to)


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

    A stale edit comes back at the stored revision, with what saving it again would replace.
    """
    if problem.code != "stale_revision":
        return refused(
            request, problem, template, context | {"revision": request.POST.get("revision")}
        )
    stored = context["form"]
    typed = {name: as_typed(request.POST.get(name, old)) for name, old in stored.items()}
    differences = [(name, stored[name], new) for name, new in typed.items() if new != stored[name]]
    return refused(request, problem, template, context | {"differences": differences})
