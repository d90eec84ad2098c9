"""What earlier imports made of the same row or document."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from django.db.models import Exists, OuterRef, Q, QuerySet

from incidents.models import Import, ImportItem, Incident

_MOST = 50


@dataclass
class ItemHistory:
    item: ImportItem

    @property
    def _items(self) -> QuerySet[ImportItem]:
        """Of the project's other confirmed imports, newest first. Undone ones are among them."""
        batch = self.item.batch
        confirmed = ImportItem.objects.filter(
            batch__project=batch.project_id, batch__confirmed_at__isnull=False
        )
        others = confirmed.exclude(batch=batch).select_related("batch")
        return others.defer("content", "batch__change_ids").order_by("-batch__confirmed_at", "id")

    @property
    def _still_in_the_upload(self) -> Exists:
        return Exists(self.item.batch.items.filter(content_mark=OuterRef("content_mark")))

    @cached_property
    def copies(self) -> list[ImportItem]:
        """Those with the very same content, one from each import. Twins pair up in their order."""
        item, copies = self.item, []
        same = Q(content_mark=item.content_mark)
        for _, group in groupby(self._items.filter(same)[:_MOST], attrgetter("batch_id")):
            twins = list(group)
            place = len(twins) > 1 and item.batch.items.filter(same, pk__lt=item.pk).count()
            copies.append(twins[min(place, len(twins) - 1)])
        return copies

    @cached_property
    def versions(self) -> list[ImportItem]:
        """Those with the same heading, of which this may be an edited version."""
        headed = self._items.filter(heading_mark=self.item.heading_mark)
        return list(headed.exclude(self._still_in_the_upload)[:_MOST])

    @cached_property
    def _last_headed(self) -> ImportItem | None:
        standing = self._items.filter(batch__status__in=Import.STANDING)
        return standing.filter(heading_mark=self.item.heading_mark).first()

    @property
    def chosen_type(self) -> str:
        return self._last_headed.chosen_type if self._last_headed else ""

    @property
    def was_left_out(self) -> bool:
        return bool(self._last_headed and "skip" in self._last_headed.choices)

    def spoken_for(self, external_ids: set[str]) -> set[str]:
        """Those that were filed from something that this upload holds unchanged."""
        filed = self._items.filter(self._still_in_the_upload, external_id__in=external_ids)
        return set(filed.values_list("external_id", flat=True)) if external_ids else set()

    def predecessor(self, incident: Incident | None) -> ImportItem | None:
        """The latest one whose choices stand. Undoing drops them, unless the incident stayed."""

        def stands(other: ImportItem) -> bool:
            was_decided = other.incident_id is not None or "skip" in other.choices
            stayed = str(other.incident_id) in other.batch.kept_ids
            return was_decided and (other.batch.status in Import.STANDING or stayed)

        found = list(self.copies)
        if incident and incident.external_id:
            found += self._items.filter(external_id=incident.external_id).exclude(incident=None)[
                :_MOST
            ]
        if not any(map(stands, found)):
            found = [version for version in self.versions if not version.incident_id]
        return max(filter(stands, found), key=attrgetter("batch.confirmed_at"), default=None)
