"""Gives a table what people chose for it when it was last imported."""

from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from django.db.models import Count, QuerySet

from foundation.errors import Invalid
from incidents.imports import tables
from incidents.imports.corrections import read_content
from incidents.imports.readers.limits import Unreadable
from incidents.models import Import, ImportFile, ImportItem

_SAMPLED_ROWS = 200
_MOST_NAMESAKES = 5


def take_over_choices(file: ImportFile) -> None:
    """The caller saves the file."""
    if file.fresh:
        return
    choices = _earlier_choices(file)
    if mapping := choices.get("mapping"):
        with suppress(Invalid):  # it now has two columns of one name, so the guess stands
            tables.choose_columns(file, mapping)
            file.choices["mapping"] = mapping
    # What the file's own dates show goes first.
    if not file.date_order and "date_order" in choices:
        file.date_order = file.choices["date_order"] = choices["date_order"]
    if choices.get("service"):
        file.service = file.choices["service"] = choices["service"]
    if "skip" in choices:
        tables.leave_out(file, choices["skip"])
    file.remembered = [name for name, choice in file.choices.items() if choice]


def _earlier_choices(file: ImportFile) -> dict[str, Any]:
    """A table is known by its rows. A namesake with other rows lends only its mapping."""
    standing = ImportFile.objects.filter(
        batch__project=file.batch.project_id, batch__status__in=Import.STANDING
    )
    earlier = standing.exclude(batch=file.batch).exclude(columns=[])
    earlier = earlier.order_by("-batch__confirmed_at", "position")
    # By their hashes, which is a fair sample however the rows are sorted.
    rows = list(file.items.exclude(content_mark="").order_by("content_mark")[:_SAMPLED_ROWS])
    name = PurePosixPath(file.name).name
    namesakes = [
        other
        for other in earlier.filter(name__endswith=name)[:_MOST_NAMESAKES]
        if PurePosixPath(other.name).name == name and _has_like_columns(file, other)
    ]
    same = _sharing_rows(earlier, rows) + [o for o in namesakes if _shares_headings(o, rows)]
    if same:
        return max(same, key=lambda o: (o.batch.confirmed_at, o.name == file.name)).choices
    return {"mapping": namesakes[0].choices.get("mapping")} if namesakes else {}


def _sharing_rows(earlier: QuerySet[ImportFile], rows: list[ImportItem]) -> list[ImportFile]:
    """The latest file that holds half of these rows, or half of whose rows are among them."""
    holders = earlier.filter(items__content_mark__in=[row.content_mark for row in rows])
    for other in holders.annotate(shared=Count("items"))[:_MOST_NAMESAKES]:
        within_sample = other.items.all()
        if len(rows) == _SAMPLED_ROWS:
            within_sample = within_sample.filter(content_mark__lte=rows[-1].content_mark)
        if other.shared * 2 >= min(len(rows), within_sample.count()):
            return [other]
    return []


def _has_like_columns(file: ImportFile, other: ImportFile) -> bool:
    ours, theirs = ({name.casefold() for name in tables.mapping_of(f)} for f in (file, other))
    return len(ours & theirs) * 2 > min(len(ours), len(theirs))


def _shares_headings(other: ImportFile, rows: list[ImportItem]) -> bool:
    """Whether, read as the other file was, any row is one of its rows with edited cells."""
    headings = []
    for row in rows:
        with suppress(Unreadable):
            headings.append(read_content(row.content, other)[1])
    return other.items.filter(heading_mark__in=headings).exists()
