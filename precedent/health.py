from django.http import HttpRequest, JsonResponse

from foundation.work.health import degraded_parts
from foundation.work.queue import pending_jobs


def healthz(request: HttpRequest) -> JsonResponse:
    degraded = degraded_parts()
    status = "degraded" if degraded else "ok"
    return JsonResponse({"status": status, "pending": pending_jobs().count(), "degraded": degraded})
