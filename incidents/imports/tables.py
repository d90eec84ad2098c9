"""A staged table's column mapping, and the order of day and month in its dates."""

from collections.abc import Iterable
from itertools import chain

from django.db.models.expressions import RawSQL

from foundation.errors import Invalid
from incidents.extract.dates import order_shown
from incidents.imports.readers.tables.columns import SINGLE, Mapping, guess_mapping, holds_incidents
from incidents.imports.schemas import FileCorrection
from incidents.models import ImportFile
from precedent_client.sentences import shorten


def mapping_of(file: ImportFile) -> Mapping:
    return {column["name"]: column["field"] for column in file.columns}


def guess_columns(file: ImportFile, samples: dict[str, list[str]]) -> None:
    filled = {name: values for name, values in samples.items() if values}
    file.columns = [
        {"name": name, "field": field, "example": shorten(filled[name][0], 100)}
        for name, field in guess_mapping(filled).items()
    ]
    _settle_date_order(file)
    if not holds_incidents(mapping_of(file)):
        file.status = ImportFile.Status.SKIPPED
        file.message = "No column looks like a title or a description. Give it a mapping."


def apply_choices(file: ImportFile, chosen: FileCorrection) -> None:
    """What a person says of a file, in a preview or with the upload. The caller saves it."""
    if chosen.date_order:
        file.date_order = file.choices["date_order"] = chosen.date_order
    if chosen.service is not None:
        file.service = file.choices["service"] = chosen.service
    if chosen.mapping:
        choose_columns(file, chosen.mapping)
    if chosen.skip is not None:
        leave_out(file, chosen.skip)
    said = {name for name, value in chosen if value not in (None, {})}
    file.remembered = [n for n in file.remembered if n in file.choices and n not in said]


def leave_out(file: ImportFile, skip: bool) -> None:
    file.status = ImportFile.Status.SKIPPED if skip else ImportFile.Status.READ
    file.message, file.choices["skip"] = "", skip


def choose_columns(file: ImportFile, chosen: Mapping) -> None:
    """A table that is given a mapping is meant to be read."""
    wanted = {name.strip().casefold(): field for name, field in chosen.items()}
    taken = [wanted.get(column["name"].casefold()) for column in file.columns]
    if twice := next((field for field in SINGLE if taken.count(field) > 1), None):
        names = [c["name"] for c, field in zip(file.columns, taken, strict=True) if field == twice]
        both = shorten(" and ".join(names), 200)
        raise Invalid(f"only one column can be the {twice}, not {both}", field="mapping")
    # Choices for columns that are empty this time stay, unless another has taken their field.
    kept = {
        name: field
        for name, field in file.choices.get("mapping", {}).items()
        if not (field in SINGLE and field in taken)
    }
    for column, field in zip(file.columns, taken, strict=True):
        displaced = column["field"] in SINGLE and column["field"] in taken
        column["field"] = field or ("note" if displaced else column["field"])
        if field:
            kept[column["name"].casefold()] = field
    file.choices["mapping"] = kept
    file.choices.pop("skip", None)
    file.status, file.message = ImportFile.Status.READ, ""
    _settle_date_order(file)


def _settle_date_order(file: ImportFile) -> None:
    if not file.date_order:
        file.date_order = order_shown(_dates(file)) or ""


def check_columns(chosen: Mapping, files: Iterable[ImportFile]) -> None:
    names = {column["name"].casefold(): column["name"] for file in files for column in file.columns}
    for name in chosen:
        if names and name.strip().casefold() not in names:
            found = shorten(", ".join(names.values()), 300)
            raise Invalid(
                f"no column with values is called {name[:80]!r}; there are {found}", field="mapping"
            )


def _dates(file: ImportFile) -> Iterable[str]:
    # Not a key lookup, which would take a column called "2024" for a position in a list.
    columns = (
        file.items.annotate(cell=RawSQL("content -> 'cells' ->> %s::text", [name]))
        for name, field in mapping_of(file).items()
        if field in ("date", "ended")
    )
    return filter(
        None, chain.from_iterable(rows.values_list("cell", flat=True) for rows in columns)
    )
