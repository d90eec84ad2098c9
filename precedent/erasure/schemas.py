from pydantic import Field, field_validator

from foundation.schema import Input
from memory.text.folded import is_unspaced, unescaped

MOST_CHARACTERS = 4000
FEWEST_LETTERS = 3
# A Chinese name may have no more.
_FEWEST_UNSPACED = 2


def is_long_enough(text: str) -> bool:
    letters = sum(character.isalnum() for character in unescaped(text))
    return letters >= (_FEWEST_UNSPACED if is_unspaced(text) else FEWEST_LETTERS)


class NewErasure(Input):
    # It may well be a secret that slipped through. It is only compared, and never stored.
    UNREDACTED = ("text",)

    text: str = Field(
        max_length=MOST_CHARACTERS, description="A name, an address, a secret or a sentence."
    )
    confirm: bool = Field(False, description="Without it, nothing is changed.")

    @field_validator("text")
    @classmethod
    def _names_something(cls, text: str) -> str:
        if not is_long_enough(text):
            raise ValueError(
                f"needs {FEWEST_LETTERS} letters or digits, or it would match too much"
            )
        return text.strip()
