def let_leases_run_out():
    """As if the time of one lease had passed. A job that is hidden for longer stays hidden."""
    from django.db.models import F

    from foundation.work.queue import pending_jobs
    from foundation.work.runner import LEASE

    pending_jobs().filter(attempts__gt=0).update(due_at=F("due_at") - LEASE)
