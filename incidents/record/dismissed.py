"""The dismissed causes and fixes among many, for those that count and list in SQL."""

from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.functions import Length

from incidents.models import Incident, Reading
from incidents.record.summary import NOTHING_CHOSEN, chosen_in, is_dismissed
from memory.models import Kind, Memory
from memory.text.vocabulary import LONGEST_PLACEHOLDER, tells_nothing


def dismissed_among(facts: QuerySet[Memory]) -> set[UUID]:
    """Only the few that could be are loaded whole."""
    facts = facts.filter(kind__in=[Kind.ROOT_CAUSE, Kind.FIX])
    short = facts.alias(length=Length("text")).filter(length__lt=LONGEST_PLACEHOLDER)
    placeholders = [pk for pk, text in short.values_list("pk", "text") if tells_nothing(text)]
    doubting = Reading.objects.filter(pk__in=facts.values("thread")).exclude(doubted=[])
    denying = Incident.objects.filter(pk__in=facts.values("thread")).exclude(denied={})
    could_be = Q(thread__in=doubting.values("pk")) | Q(thread__in=denying.values("pk"))
    suspects = list(facts.filter(could_be | Q(pk__in=placeholders)))
    homes = {fact.thread_id for fact in suspects if fact.thread_id}
    incidents = Incident.objects.filter(pk__in=homes).only("denied").in_bulk()
    chosen = chosen_in(homes)
    return {
        fact.pk
        for fact in suspects
        if (
            is_dismissed(fact, home, chosen.get(home.pk, NOTHING_CHOSEN))
            if (home := incidents.get(fact.thread_id))
            else NOTHING_CHOSEN.doubts(fact)
        )
    }
