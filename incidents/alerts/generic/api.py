import json
from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.schema import Reply
from incidents.alerts.generic import actions
from incidents.alerts.generic.recipes import RECIPES
from incidents.alerts.generic.schemas import (
    AlertRecipe,
    FieldMapping,
    MappingOut,
    MappingPreview,
    NewSample,
    SavedMapping,
)


class AlertRecipes(Reply):
    results: list[AlertRecipe]


@endpoint(Right.ADMIN)
def list_alert_recipes(actor: Actor) -> AlertRecipes:
    """Ready mappings for a generic source, each with the steps to take at the sender."""
    return AlertRecipes(results=list(RECIPES.values()))


@endpoint(Right.ADMIN)
def get_alert_mapping(actor: Actor, source_id: UUID) -> MappingOut:
    """A generic source's mapping, its sample, a guess from that, and what it is holding."""
    return actions.present_mapping(actions.find_generic(actor, source_id))


@endpoint(Right.ADMIN, replayable=False)
def set_alert_mapping(actor: Actor, source_id: UUID, body: FieldMapping) -> SavedMapping:
    """Replace a generic source's mapping, and read the deliveries that it was holding."""
    return actions.save_mapping(actor, source_id, body)


@endpoint(Right.ADMIN, replayable=False)
def preview_alert_mapping(actor: Actor, source_id: UUID, body: FieldMapping) -> MappingPreview:
    """The alerts that a mapping would make of the sample. Nothing is stored."""
    return actions.preview_mapping(actor, source_id, body)


@endpoint(Right.ADMIN, replayable=False)
def set_alert_sample(actor: Actor, source_id: UUID, body: NewSample) -> MappingOut:
    """Give a generic source a delivery to map from. It makes no alert."""
    sample = json.dumps(body.sample, ensure_ascii=False, separators=(",", ":"))
    return actions.set_sample(actor, source_id, sample.encode())


@endpoint(Right.ADMIN, replayable=False)
def discard_alert_deliveries(actor: Actor, source_id: UUID) -> MappingOut:
    """Discard a generic source's held deliveries and its sample."""
    return actions.discard_deliveries(actor, source_id)


_SOURCE = "alert-sources/<uuid:source_id>"
urlpatterns = [
    path("alert-recipes/", resource(get=list_alert_recipes)),
    path(f"{_SOURCE}/mapping/", resource(get=get_alert_mapping, put=set_alert_mapping)),
    path(f"{_SOURCE}/mapping/preview/", resource(post=preview_alert_mapping)),
    path(f"{_SOURCE}/sample/", resource(put=set_alert_sample)),
    path(f"{_SOURCE}/deliveries/", resource(delete=discard_alert_deliveries)),
]
