"""Find the labels within one paragraph."""

import re
from collections.abc import Iterator

from precedent_client.sentences import blank_enclosed

from .vocabulary import LABELS, kind_of_label

_WORDS = "|".join(LABELS.values())
_LABEL = re.compile(
    rf"(?<![A-Za-z0-9_/.:-])(?P<bold>\*\*|__|\*|_)?(?P<words>{_WORDS})(?:\(s\))?"
    r"(?:(?P<colon>(?P=bold)? ?(?::(?![:/\d])|：)(?P=bold)?)"
    r"|(?P=bold)(?: [-–—])? |(?P<dash> [-–—=] ))",
    re.I,
)
# Other labels need a sentence or line to start; these count after any word, as in a hurried note.
_UNMISTAKABLE = re.compile(
    r"symptoms?|ruled[ -]out|root[ -]cause|fix|future warning|warning signs?|suspicion|gotcha"
    r"|(?:current )?hypothesis|next steps?|workaround",
    re.I,
)
_PART_OF_A_PHRASE = re.compile(
    r"\b(?:an?|the|this|that|our|my|one|no|any|to|of|for|its|their|same|bug|real|easy|simple"
    r"|following|other|first|second) $",
    re.I,
)


def split_labelled(text: str) -> Iterator[tuple[str | None, str, str]]:
    """(kind, label as typed, text) for each label; the text before the first has no kind."""
    blanked = blank_enclosed(text)
    kind, label, start = None, "", 0
    for found in _LABEL.finditer(blanked):
        if not _stands_as_label(found, follows_label=kind is not None, start=start):
            continue
        if kind or text[: found.start()].strip():
            yield kind, label, text[start : found.start()].strip().rstrip(",;|").strip()
        kind, label, start = kind_of_label(found["words"]), found[0], found.end()
    yield kind, label, text[start:].strip()


def _stands_as_label(found: re.Match[str], *, follows_label: bool, start: int) -> bool:
    before = found.string[max(start, found.start() - 40) : found.start()]
    if follows_label and not before.strip() and found["words"].islower():
        return False  # "Fix: fix: retry on 429" quotes a commit subject
    if not before.strip() or before.rstrip(" \t").endswith("\n"):
        return True
    if not found["colon"]:
        return bool(found["dash"]) and before.rstrip().endswith(".")
    if found["bold"] or before.rstrip()[-1] in ".!?;|。；！？":
        return True
    if _PART_OF_A_PHRASE.search(before):
        return False
    set_off = found["words"][0].isupper() or before.rstrip()[-1] in ",)-–—"
    return bool(_UNMISTAKABLE.fullmatch(found["words"])) and (set_off or follows_label)
