"""A staged table's column mapping, and the order of day and month in its dates."""

from collections.abc import Iterable
from itertools import chain

from django.db.models.expressions import RawSQL

from foundation.errors import Invalid
from incidents.imports.readers.dates import order_shown
from incidents.imports.readers.tables.columns import SINGLE, Mapping, guess_mapping, holds_incidents
from incidents.models import ImportFile
from precedent_client.sentences import shorten


def mapping_of(file: ImportFile) -> Mapping:
    return {column["name"]: column["field"] for column in file.columns}


def guess_columns(file: ImportFile, samples: dict[str, list[str]], chosen: Mapping) -> None:
    filled = {name: values for name, values in samples.items() if values}
    file.columns = [
        {"name": name, "field": field, "example": shorten(filled[name][0], 100)}
        for name, field in guess_mapping(filled).items()
    ]
    map_columns(file, chosen)
    if not chosen and not holds_incidents(mapping_of(file)):
        file.status = ImportFile.Status.SKIPPED
        file.message = "No column looks like a title or a description. Give it a mapping."


def map_columns(file: ImportFile, chosen: Mapping) -> None:
    """The caller saves the file."""
    wanted = {name.strip().casefold(): field for name, field in chosen.items()}
    taken = [wanted.get(column["name"].casefold()) for column in file.columns]
    if twice := next((field for field in SINGLE if taken.count(field) > 1), None):
        raise Invalid(f"only one column can be the {twice}", field="mapping")
    for column, field in zip(file.columns, taken, strict=True):
        displaced = column["field"] in SINGLE and column["field"] in taken
        column["field"] = field or ("note" if displaced else column["field"])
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
