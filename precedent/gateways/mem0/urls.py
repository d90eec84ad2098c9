from django.urls import path

from accounts.gate.api import resource
from precedent.gateways.mem0 import reading, writing

urlpatterns = [
    path("v1/ping/", resource(get=reading.ping)),
    path("v3/memories/", resource(post=reading.get_all)),
    path("v3/memories/add/", resource(post=writing.add)),
    path("v3/memories/search/", resource(post=reading.search)),
    path("v1/memories/", resource(delete=writing.delete_all)),
    path(
        "v1/memories/<str:memory_id>/",
        resource(get=reading.get, put=writing.update, delete=writing.delete),
    ),
    path("v1/memories/<str:memory_id>/history/", resource(get=reading.history)),
    path("v1/batch/", resource(put=writing.batch_update, delete=writing.batch_delete)),
    path("v1/feedback/", resource(post=writing.feedback)),
    path("v1/event/<uuid:event_id>/", resource(get=reading.event)),
    path("v1/entities/", resource(get=reading.entities)),
    path("v2/entities/<str:entity_type>/<path:name>/", resource(delete=writing.delete_entity)),
]
