from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from accounts.actor import Actor
from accounts.gate.pages import project_page
from foundation.schema import parse_form
from incidents.dashboard.figures import Period, dashboard

_BANDS = ("Within 30 days", "Within 90 days", "Longer ago", "Never", "Expired")
_TONES = ("good", "good", "warn", "neutral", "bad")


@project_page()
def show(request: HttpRequest, actor: Actor) -> HttpResponse:
    figures = dashboard(actor, parse_form(Period, request.GET))
    bands = list(figures.freshness.model_dump().values())
    fresh = figures.freshness.within_30_days + figures.freshness.within_90_days
    context = {
        "figures": figures,
        "periods": (7, 30, 90),
        "fact_count": sum(bands),
        "fresh_share": f"{fresh / sum(bands):.0%}" if any(bands) else "–",
        "freshness": list(zip(_BANDS, _TONES, bands, strict=True)),
        "searches": [(day.day, day.found, day.found_nothing) for day in figures.daily],
        "findings": [(day.day, day.findings_still_open) for day in figures.daily],
        "adds": [(day.day, day.adds) for day in figures.daily],
        "busiest": max((key.adds + key.retrievals for key in figures.keys), default=0),
    }
    return render(request, "dashboard/dashboard.html", context)


urlpatterns = [path("dashboard/", show, name="dashboard")]
