"""What callers may say about an import."""

import json
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from foundation.pagination import Paging
from foundation.schema import COMMAS, Input, Label, Moment, WebAddress
from incidents.extract.dates import DateOrder
from incidents.imports.readers.tables.columns import Mapping
from incidents.models import ImportItem
from incidents.record.schemas import MOST_ENTRIES, Title
from memory.facts.schemas import Evidence, FactText
from memory.models import Kind


def _from_json(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise ValueError('must be a JSON object such as {"Summary": "title"}') from None


class FileOptions(Input):
    service: Label = Field("", description="For the incidents that name none.")
    source_url: WebAddress = Field(
        "", description="The file's address; for a zip or several files, that of their folder."
    )
    date_order: DateOrder | None = Field(None, description="How to read 03/04/2024.")
    mapping: Annotated[Mapping, BeforeValidator(_from_json)] = Field(
        {}, description="Column names and their fields, as JSON. Other columns are guessed."
    )
    type: ImportItem.Type | None = Field(None, description="What all its documents are.")
    fresh: bool = Field(False, description="Forget what was chosen in earlier imports of these.")


class PreviewFlag(Input):
    preview: bool = Field(
        False,
        validation_alias=AliasChoices("preview", "dry_run"),
        description="File nothing until the import is confirmed.",
    )


class ImportOptions(FileOptions, PreviewFlag):
    draft: bool = Field(False, description="File as drafts, for a person to accept.")


class FileCorrection(Input):
    """Only the fields that are sent change."""

    mapping: Mapping = {}
    date_order: DateOrder | None = None
    service: Label | None = None
    skip: bool | None = None


class DateAnswer(Input):
    date_order: DateOrder


class CorrectedEntry(Input):
    kind: Kind
    text: FactText
    evidence: Evidence = ""


class ItemCorrection(Input):
    """Only the fields that are sent change. `entries` replaces them all."""

    title: Annotated[Title, Field(min_length=1)] | None = None
    occurred_at: Moment | None = None
    service: Label | None = None
    entries: Annotated[list[CorrectedEntry], Field(max_length=MOST_ENTRIES)] | None = None
    type: ImportItem.Type | None = Field(None, description="What a document is.")
    skip: bool | None = None
    forget: bool | None = Field(
        None, description="First drop its corrections, of this preview and of earlier imports."
    )


class ItemQuery(Paging):
    outcome: Annotated[list[ImportItem.Outcome], COMMAS] = []
