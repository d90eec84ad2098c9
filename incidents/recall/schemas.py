from typing import Annotated, Literal, Self

from django.db.models import Q
from pydantic import Field, model_validator

from foundation.pagination import MAX_LIMIT
from foundation.schema import Name, Text, within
from incidents.models import Incident
from incidents.record.schemas import Code
from memory.access_log import AUTOMATIC
from memory.facts.filters import FactFilter

Source = Literal["vector", "graph", "both"]
View = Literal["full", "brief"]


class RecallRequest(FactFilter):
    query: Annotated[Text, within("MAX_QUERY_BYTES")]
    limit: int = Field(10, ge=1, le=MAX_LIMIT)
    view: View = Field(
        "full", description="brief: of each incident, its summary and a few dead ends and warnings."
    )
    system: Name | None = None
    error_category: Name | None = Field(
        None, description="Not a filter: also lists incidents whose attempts fixed such an error."
    )
    response_code: Code | None = Field(None, description="Narrows error_category.")

    @model_validator(mode="after")
    def _code_has_category(self) -> Self:
        if self.response_code and not self.error_category:
            raise ValueError("response_code needs error_category")
        return self

    @property
    def is_open_question(self) -> bool:
        """Under any other filter than these, the caller has said which facts are wanted."""
        others = self.chosen().keys() - {"service", "environment", "exclude_thread"}
        return not (others or self.system or self.is_narrowed or AUTOMATIC in self.notes)

    def as_filter(self) -> FactFilter:
        if not self.system:
            return self
        incidents = Incident.objects.filter(system__iexact=self.system).values("pk")
        return self.narrowed(Q(thread__in=incidents), on_threads=Q(pk__in=incidents))
