from django.urls import path

from accounts.gate.api import resource
from precedent.gateways.mem0 import read_api, write_api

urlpatterns = [
    path("v1/ping/", resource(get=read_api.ping)),
    path("v3/memories/", resource(post=read_api.get_all)),
    path("v3/memories/add/", resource(post=write_api.add)),
    path("v3/memories/search/", resource(post=read_api.search)),
    path("v1/memories/", resource(delete=write_api.delete_all)),
    path(
        "v1/memories/<str:memory_id>/",
        resource(get=read_api.get, put=write_api.update, delete=write_api.delete),
    ),
    path("v1/memories/<str:memory_id>/history/", resource(get=read_api.history)),
    path("v1/batch/", resource(put=write_api.batch_update, delete=write_api.batch_delete)),
    path("v1/feedback/", resource(post=write_api.feedback)),
    path("v1/event/<uuid:event_id>/", resource(get=read_api.event)),
    path("v1/entities/", resource(get=read_api.entities)),
    path("v2/entities/<str:entity_type>/<path:name>/", resource(delete=write_api.delete_entity)),
]
