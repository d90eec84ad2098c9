"""Characters that a terminal or an editor would obey, made visible for a file that we write."""

import re

# Those that steer a terminal, reorder what is shown, or hide in it.
CONTROLS = "\x01-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ufeff"
CONTROL = re.compile(f"[{CONTROLS}]")


def spelled_out(text: str) -> str:
    """An escape character becomes ⟨U+001B⟩."""
    return CONTROL.sub(spell, text.replace("\r\n", "\n"))


def spell(found: re.Match[str]) -> str:
    return f"⟨U+{ord(found[0]):04X}⟩"
