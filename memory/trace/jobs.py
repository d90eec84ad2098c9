from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.utils import timezone

from accounts.models import StoredReply
from memory.models import Access

REPLIES_KEPT_FOR = timedelta(days=1)


@shared_task(name="memory.trace.forget_old_logs")
def forget_old_logs() -> None:
    """Revisions are never dropped; only the access log and stored idempotent replies are."""
    now = timezone.now()
    StoredReply.objects.filter(created_at__lt=now - REPLIES_KEPT_FOR).delete()
    if days := settings.ACCESS_LOG_DAYS:
        Access.objects.filter(at__lt=now - timedelta(days=days)).delete()
