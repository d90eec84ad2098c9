from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.utils import timezone

from accounts.models import FormOutcome, StoredReply
from memory.models import Access

REPLIES_KEPT_FOR = timedelta(days=1)


@shared_task(name="memory.trace.forget_old_logs")
def forget_old_logs() -> None:
    """Revisions are never dropped; only the access log and stored idempotent replies are."""
    now = timezone.now()
    StoredReply.objects.filter(created_at__lt=now - REPLIES_KEPT_FOR).delete()
    # A form is known again only within its session.
    session = timedelta(seconds=settings.SESSION_COOKIE_AGE)
    FormOutcome.objects.filter(sent_at__lt=now - session).delete()
    if days := settings.ACCESS_LOG_DAYS:
        Access.objects.filter(at__lt=now - timedelta(days=days)).delete()
