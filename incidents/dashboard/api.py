from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from incidents.dashboard.figures import Dashboard, Period, dashboard


@endpoint(Right.READ)
def get_dashboard(actor: Actor, query: Period) -> Dashboard:
    """Freshness, open findings, searches that found nothing, missing closeouts, use by key."""
    return dashboard(actor, query)


urlpatterns = [path("dashboard/", resource(get=get_dashboard))]
