"""What the forms that judge a fact share."""

from uuid import UUID

from django.http import HttpRequest

from accounts.actor import Actor
from foundation.edits import check_unmoved
from memory.facts.queries import find_fact


def check_wording_read(request: HttpRequest, actor: Actor, memory_id: UUID) -> None:
    """Nobody vouches for, rules out or replaces words that their page did not show."""
    check_unmoved(
        request.POST,
        "Someone reworded this after you opened the page, so nothing was done. Read it again.",
        text=find_fact(actor, memory_id, include_deleted=True).text,
    )
