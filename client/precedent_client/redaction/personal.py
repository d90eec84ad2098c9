"""Personal details, which are masked only where a project chooses so."""

import re
from collections.abc import Collection, Iterator

from .rules import Span

EMAIL, PHONE, CARD = PERSONAL = ("email_address", "phone_number", "card_number")

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@(?:[\w-]{1,63}\.){1,8}[A-Za-z]{2,24}\b(?!:\S)")


def find_personal(text: str, kinds: Collection[str]) -> Iterator[Span]:
    if EMAIL in kinds and "@" in text:
        yield from (Span(found.start(), found.end(), EMAIL) for found in _EMAIL.finditer(text))
