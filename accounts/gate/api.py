"""Builds a DRF view from endpoints, so that every route parses, refuses and replies alike."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from pydantic import BaseModel
from pydantic_core import to_json
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from accounts.actor import Actor, Right
from accounts.gate.endpoint import Endpoint, declaration
from accounts.gate.idempotency import respond_once
from accounts.gate.openapi import documented
from foundation.admission import admit_writer
from foundation.api.bodies import read_json
from foundation.errors import Invalid, NotFound
from foundation.pagination import Page, Paging
from foundation.schema import Input, flatten, parse
from foundation.scrubbing import taking_in


class Resource(APIView):
    # Authentication refuses a request without a key, and each endpoint names its right.
    permission_classes = ()
    parser_classes = ()
    metadata_class = None
    endpoints: dict[str, Endpoint]

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # An endpoint has one form of reply, whatever the caller says it accepts.
        return super().perform_content_negotiation(request, force=True)


def resource(**functions: Callable[..., Any]) -> Callable[..., HttpResponseBase]:
    """`resource(get=list_facts, post=add_fact)` is the view for one URL."""
    endpoints = {method: declaration(function) for method, function in functions.items()}
    methods = {method: documented(_method(each), each) for method, each in endpoints.items()}
    view_class: Any = type("Resource", (Resource,), {**methods, "endpoints": endpoints})
    return view_class.as_view()


def _method(endpoint: Endpoint) -> Callable[..., HttpResponseBase]:
    def handle(view: Resource, request: Request, **path: Any) -> HttpResponseBase:
        actor, plain = request.auth, request._request
        assert isinstance(actor, Actor) and actor.key is not None
        actor.require(endpoint.right)
        if any("\0" in str(part) for part in path.values()):
            raise NotFound("No such address.")
        if endpoint.right > Right.READ and plain.method != "GET":
            admit_writer(plain, actor.project.pk)
        token = plain.headers.get("Idempotency-Key")
        if token and endpoint.replayable and plain.method != "GET":
            return respond_once(
                plain, actor.key, token, lambda: _respond(endpoint, actor, plain, path)
            )
        return _respond(endpoint, actor, plain, path)

    return handle


def _respond(endpoint: Endpoint, actor: Actor, request: HttpRequest, path: dict[str, Any]) -> Any:
    with taking_in(actor.project.masks):
        arguments = _arguments(endpoint, request)
        reply = endpoint.function(actor, **arguments, **path)
    if isinstance(reply, HttpResponseBase):
        return reply
    if isinstance(reply, Page) and isinstance(paging := arguments.get("query"), Paging):
        _link_pages(reply, paging, request.build_absolute_uri())
    return HttpResponse(to_json(reply), status=endpoint.status, content_type="application/json")


def _arguments(endpoint: Endpoint, request: HttpRequest) -> dict[str, Any]:
    def read(name: str, data: object) -> BaseModel:
        # Parsing against the empty Input refuses what the endpoint would otherwise ignore.
        return parse(endpoint.model(name) or Input, data)

    found: dict[str, Any] = {"request": request, "query": read("query", flatten(request.GET))}
    if "files" in endpoint.parameters:
        if unknown := request.FILES.keys() - {"file"}:
            raise Invalid("unknown field; send the upload as 'file'", field=min(unknown))
        if "file" not in request.FILES:
            raise Invalid("send a multipart form with an upload of this name", field="file")
        found["files"] = request.FILES.getlist("file")
        found["form"] = read("form", flatten(request.POST))
    elif request.method != "GET" and ("body" in endpoint.parameters or not _reads_raw(endpoint)):
        found["body"] = read("body", read_json(request))
    return {name: value for name, value in found.items() if name in endpoint.parameters}


def _reads_raw(endpoint: Endpoint) -> bool:
    return "request" in endpoint.parameters


def _link_pages(page: Page[Any], paging: Paging, url: str) -> None:
    if paging.offset + paging.limit < page.count:
        page.next = replace_query_param(url, "offset", paging.offset + paging.limit)
    if paging.offset:
        page.previous = replace_query_param(url, "offset", max(paging.offset - paging.limit, 0))
