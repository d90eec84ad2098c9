from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from accounts.keys import manage
from accounts.keys.manage import IssuedKey, KeyReply, NewKey, present_key
from foundation.pagination import Page, Paging, paginate


@endpoint(Right.READ)
def list_keys(actor: Actor, query: Paging) -> Page[KeyReply]:
    """All of the project's keys for an admin key; any other key sees itself."""
    return paginate(manage.keys_of(actor), query, lambda keys: list(map(present_key, keys)))


@endpoint(Right.ADMIN, status=201, replayable=False)
def create_key(actor: Actor, body: NewKey) -> IssuedKey:
    """Make a key. Its token is shown only now."""
    return manage.create_key(actor, body)


@endpoint(Right.READ)
def revoke_key(actor: Actor, key_id: UUID) -> KeyReply:
    """Revoke a key. Any key may revoke itself."""
    return manage.revoke_key(actor, key_id)


urlpatterns = [
    path("keys/", resource(get=list_keys, post=create_key)),
    path("keys/<uuid:key_id>/", resource(delete=revoke_key)),
]
