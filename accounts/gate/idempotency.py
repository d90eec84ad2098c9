"""A request sent again with the same Idempotency-Key gets the first reply and does nothing."""

import hashlib
import re
from collections.abc import Callable, Iterable
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponse

from accounts.models import ApiKey, Project, StoredReply
from accounts.tokens import digest
from foundation.api.bodies import read_body
from foundation.api.failures import problem_response
from foundation.errors import Conflict
from foundation.locks import lock_until_commit

_ID = re.compile(r"[0-9a-f-]{36}")


@transaction.atomic
def respond_once(
    request: HttpRequest, key: ApiKey, token: str, respond: Callable[[], HttpResponse]
) -> HttpResponse:
    """The reply is stored in the operation's own transaction, so both commit or neither does."""
    token_digest, request_digest = digest(token), _request_digest(request)
    lock_until_commit(f"idempotency:{key.pk}:{token_digest}")
    stored = StoredReply.objects.filter(key=key, token_digest=token_digest).first()
    if stored is None:
        response = respond()
        StoredReply.objects.create(
            key=key,
            token_digest=token_digest,
            request_digest=request_digest,
            status=response.status_code,
            body=response.content.decode(),
        )
        return response
    if stored.request_digest != request_digest:
        raise Conflict(
            "was already used for a different request",
            field="Idempotency-Key",
            code="idempotency_key_reused",
        )
    return HttpResponse(
        stored.body,
        status=stored.status,
        content_type="application/json",
        headers={"Idempotent-Replayed": "true"},
    )


def withdraw_replies(project: Project, ids: Iterable[UUID]) -> None:
    """A request whose reply named one of these is still not done twice, but is told nothing."""
    refusal = problem_response(Conflict("This was done already, and its reply is no longer kept."))
    replies, named = StoredReply.objects.filter(key__project=project), set(map(str, ids))
    bodies = replies.values_list("pk", "body").iterator()
    gone = [pk for pk, body in bodies if named.intersection(_ID.findall(body))]
    replies.filter(pk__in=gone).update(status=refusal.status_code, body=refusal.content.decode())


def _request_digest(request: HttpRequest) -> str:
    summary = hashlib.sha256(f"{request.method} {request.get_full_path()}".encode())
    if request.content_type != "multipart/form-data":
        summary.update(read_body(request))
        return summary.hexdigest()
    # The boundary differs each time that a form is sent, so hash what it holds.
    summary.update(request.POST.urlencode().encode())
    for _, uploads in request.FILES.lists():
        for upload in uploads:
            for chunk in upload.chunks():
                summary.update(chunk)
            upload.seek(0)
    return summary.hexdigest()
