"""Writing to a terminal. Stored text passes through here, so that it cannot move the cursor."""

import json
import os
import re
import sys

# Control characters but for tab and newline, and the marks that reorder or break displayed text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*[mK]")
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def safe(text: str) -> str:
    """Spell out each character that a terminal would obey."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def uncoloured(text: str) -> str:
    """Drop the colour codes from another program's output."""
    return _COLOUR_CODES.sub("", text)


def one_line(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: max(width - 1, 0)] + "…"


def say(*parts: str | tuple[str, str]) -> None:
    """Print one line made of plain parts and `(text, style)` parts."""
    coloured = (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    pieces = []
    for part in parts:
        text, style = (part, "") if isinstance(part, str) else part
        pieces.append(
            f"\x1b[{_STYLES[style]}m{safe(text)}\x1b[0m" if style and coloured else safe(text)
        )
    print("".join(pieces))


def warn(text: str) -> None:
    print(safe(text), file=sys.stderr)


def print_json(value: object) -> None:
    """Print JSON that parses back to `value` and is harmless on a terminal."""
    text = json.dumps(value, indent=2, ensure_ascii=not _takes_unicode())
    print(_UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def print_yaml(value: object) -> None:
    """As `print_json`."""
    import yaml  # here, to keep it out of every other command's start-up time

    text = yaml.safe_dump(value, sort_keys=False, allow_unicode=True)
    if not _takes_unicode() or _UNSAFE.search(text):
        text = yaml.safe_dump(value, sort_keys=False)
    print(text, end="")


def _takes_unicode() -> bool:
    return (sys.stdout.encoding or "").lower() == "utf-8"
