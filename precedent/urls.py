from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularAPIView

from precedent.api_docs import ApiDocs
from precedent.gateways.mcp.view import mcp
from precedent.monitoring.health import healthz
from precedent.monitoring.metrics import metrics

# Modules whose `urlpatterns` are served under /api/v1/.
API_MODULES: list[str] = [
    "incidents.graph.api",
    "incidents.api.investigations",
    "incidents.synthesis.api",
    "incidents.synthesis.patterns.api",
    "incidents.export.api",
    "incidents.imports.api",
    "incidents.closeout.api",
    "incidents.services.api",
    "incidents.recall.api",
    "incidents.runbooks.api",
    "incidents.api.follow_ups",
    "memory.store.api",
    "memory.trace.api",
    "memory.learning.api",
    "incidents.summaries.api",
    "incidents.api.incidents",
    "incidents.api.facts",
    "memory.review.api",
    "memory.review.agents.api",
    "memory.audit.api",
    "incidents.dashboard.api",
    "precedent.monitoring.api",
    "accounts.projects.api",
    "precedent.deletion.api",
    "accounts.members.api",
    "accounts.keys.api",
    "accounts.requirements.api",
    "accounts.groups.api",
    "accounts.log.api",
    "incidents.alerts.api",
    "incidents.alerts.generic.api",
    "incidents.notifications.api",
    "incidents.slack.api",
    "incidents.summaries.llm.api",
]

# Modules whose `urlpatterns` are served under /p/<project>/.
PROJECT_PAGE_MODULES: list[str] = [
    "precedent.monitoring.pages",
    "incidents.imports.pages",
    "incidents.export.pages",
    "incidents.closeout.pages",
    "incidents.graph.pages",
    "incidents.pages.investigations",
    "incidents.synthesis.pages",
    "incidents.synthesis.patterns.pages",
    "incidents.recall.miss_page",
    "incidents.recall.pages",
    "incidents.services.name_pages",
    "memory.trace.pages",
    "incidents.pages.incidents",
    "incidents.pages.history",
    "incidents.summaries.pages",
    "incidents.pages.facts",
    "incidents.pages.cues",
    "incidents.pages.follow_ups",
    "incidents.runbooks.pages",
    "incidents.pages.undo",
    "incidents.services.pages",
    "accounts.projects.pages",
    "precedent.deletion.pages",
    "accounts.members.pages",
    "accounts.keys.pages",
    "accounts.requirements.pages",
    "accounts.groups.pages",
    "accounts.log.pages",
    "memory.review.pages",
    "memory.review.agents.pages",
    "memory.audit.pages",
    "incidents.dashboard.pages",
    "incidents.alerts.pages",
    "incidents.alerts.generic.pages",
    "incidents.notifications.pages",
    "incidents.slack.pages",
    "incidents.summaries.llm.pages",
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("healthz", healthz, name="healthz"),
    path("mcp", mcp, name="mcp"),
    path("metrics", metrics, name="metrics"),
    path("", include("accounts.urls")),
    path("", include("incidents.alerts.webhook")),
    path("", include("incidents.slack.webhook")),
    path("", include("incidents.slack.account_pages")),
    path("", include("precedent.gateways.short")),
    path("", include("precedent.gateways.mem0.urls")),
    path("api/v1/docs/", ApiDocs.as_view(url_name="api-schema"), name="api-docs"),
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="api-schema"),
    *[path("api/v1/", include(module)) for module in API_MODULES],
    *[path("p/<slug:project>/", include(module)) for module in PROJECT_PAGE_MODULES],
]

handler404 = "precedent.not_found.not_found"
