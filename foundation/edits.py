"""Tells what a person changed in a form from what someone else changed meanwhile.

An edit form carries the value that each field was shown with, as `was.<name>`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.http import QueryDict

from foundation.errors import Conflict
from foundation.schema import as_typed

WAS = "was."
STALE = "stale_revision"

Form = Mapping[str, Any]


@dataclass(frozen=True)
class Clash:
    name: str
    theirs: str
    yours: str


class StaleEdit(Conflict):
    code = STALE

    def __init__(self, clashes: list[Clash]) -> None:
        super().__init__("Someone changed this while you were editing. Nothing was saved.")
        self.clashes = clashes


def is_untouched(form: Form, name: str) -> bool:
    return name in form and as_typed(form[name]) == as_typed(form.get(WAS + name))


def has_moved(form: Form, name: str, stored: str) -> bool:
    """Whether the stored value is no longer the one that the form was shown with."""
    return as_typed(form.get(WAS + name, stored)) != as_typed(stored)


def own_edits(form: Form, stored: Mapping[str, str]) -> dict[str, str]:
    """The fields that the form's user changed, unless they are stored like that already."""
    return {
        name: as_typed(form[name])
        for name, now in stored.items()
        if name in form and not is_untouched(form, name) and as_typed(form[name]) != now
    }


def unopposed_edits(form: Form, stored: Mapping[str, str]) -> dict[str, str]:
    """As `own_edits`, but refuses if someone else has changed any of the same fields."""
    own = own_edits(form, stored)
    if clashes := clashes_in(form, stored, own):
        raise StaleEdit(clashes)
    return own


def check_unopposed(form: Form, **stored: str) -> None:
    """For a form that sets these fields, whether or not its user altered what it showed."""
    sent = {name: as_typed(form[name]) for name in stored if name in form}
    if clashes := clashes_in(form, stored, sent):
        raise StaleEdit(clashes)


def check_unmoved(form: Form, refusal: str, **stored: str) -> None:
    """For a button whose meaning rests on values that it does not set."""
    if any(has_moved(form, name, now) for name, now in stored.items()):
        raise Conflict(refusal, code=STALE)


def clashes_in(form: Form, stored: Mapping[str, str], sent: dict[str, str]) -> list[Clash]:
    return [
        Clash(name, stored[name], yours)
        for name, yours in sent.items()
        if yours != stored[name] and has_moved(form, name, stored[name])
    ]


def edited_choices(form: QueryDict, name: str, stored: list[str]) -> list[str]:
    """For a group of boxes: the stored choices, with the ticks that were added or taken away."""
    chosen, was = form.getlist(name), form.get(WAS + name)
    shown = stored if was is None else was.split(", ")
    kept = [choice for choice in stored if choice in chosen or choice not in shown]
    return kept + [choice for choice in chosen if choice not in shown and choice not in kept]


def revision_to_send(form: Form, stored: int) -> Any:
    """A form that was compared field by field stands on the revision that it was compared with."""
    return stored if any(name.startswith(WAS) for name in form) else form.get("revision") or None
