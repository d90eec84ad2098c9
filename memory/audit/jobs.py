from celery import shared_task

from memory.audit.cycle import open_due_audits


@shared_task(name="memory.audit.open_due")
def open_due() -> None:
    open_due_audits()
