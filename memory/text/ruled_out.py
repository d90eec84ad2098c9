"""Read "Redis (load normal), DNS - lookups were fast" as items, each with its evidence."""

import re

from precedent_client.sentences import blank_enclosed

_SEPARATOR = re.compile(
    r"[;；，、]|,(?!\d{3})|(?<=\)) (?=(?:and|or) )|(?<!\band)(?<!\bor) (?=\d\) )"
)
_REASON = re.compile(r" [-–—]{1,2} |—|: |,? (?:because|since) |, (?:as|which|but) | -> | → ")
_JOINING_WORD = re.compile(r"^(?:(?:and|or|also|\d\)) )+", re.I)


def split_items(text: str) -> list[tuple[str, str]]:
    """Each item of a comma list, and its evidence."""
    blanked = blank_enclosed(text)
    items, start = [], 0
    for separator in _SEPARATOR.finditer(blanked):
        # Once a reason has begun, commas belong to it and only a semicolon ends the item.
        reason = _REASON.search(blanked, start, min(start + 400, separator.end() + 10))
        if separator[0] == "," and reason and reason.start() <= separator.start():
            continue
        items.append(text[start : separator.start()])
        start = separator.end()
    items.append(text[start:])
    return [split_evidence(_JOINING_WORD.sub("", item.strip())) for item in items if item.strip()]


def split_evidence(item: str) -> tuple[str, str]:
    item = item.strip()
    blanked = blank_enclosed(item)
    if reason := _REASON.search(blanked, 1):
        subject, evidence = item[: reason.start()], item[reason.end() :]
    elif bracket := re.search(r"(?<=\s)\(\0+\)\.?$", blanked):
        subject, evidence = item[: bracket.start()], item[bracket.start() + 1 :].rstrip(".")[:-1]
    else:
        subject, evidence = item, ""
    return subject.strip().removesuffix(".") or item, evidence.strip().removesuffix(".")
