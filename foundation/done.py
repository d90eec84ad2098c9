from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar
from uuid import UUID

T_co = TypeVar("T_co", covariant=True)
U = TypeVar("U")


@dataclass(frozen=True)
class Done(Generic[T_co]):
    """What every write returns."""

    value: T_co
    # Undo takes this id.
    change_id: UUID
    # The kinds of secret that were taken out before storage.
    redacted: list[str]
    # False when everything was as asked already, so there is nothing to undo.
    changed: bool

    def map(self, convert: Callable[[T_co], U]) -> "Done[U]":
        return Done(convert(self.value), self.change_id, self.redacted, self.changed)
