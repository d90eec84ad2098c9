"""Find the labels within one paragraph."""

import re
from collections.abc import Iterator

from precedent_client.sentences import blank_enclosed

from .vocabulary import LABELS, kind_of_label

_WORDS = "|".join(LABELS.values())
# What opens a line that was pasted from chat: a quotation mark, an emoji or its short code.
_ORNAMENT = r"(?m:^)(?:(?:[>\u2190-\u2bff\U0001f300-\U0001faff\ufe0f\u200d]|:\w{2,30}:) ?){1,4}"
# "Symptom 2:", "Cause(s):", "Fix (temporary):". What is in brackets has been blanked.
_QUALIFIER = r" #?\d(?=\**:)| ?\((?P<aside>\0{1,40})\)(?=\**:\** *[^\s*])"
_LABEL = re.compile(
    rf"(?:{_ORNAMENT})?【?(?<![A-Za-z0-9_/.:-])(?P<bold>\*\*|__|\*|_)?(?P<words>{_WORDS})"
    rf"(?:\(\0\)|(?P<qualifier>{_QUALIFIER}))?"
    r"(?:(?P<colon>(?P=bold)?[ \xa0\u202f]?(?::(?![:/])|：|】[:：]?)(?P=bold)?)"
    r"|(?P=bold)(?: [-–—])? |(?P<dash> (?:[-–—=→]|[-=]>) ))",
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
    kind, label, aside, start = None, "", "", 0
    for found in _LABEL.finditer(blanked):
        if not _stands_as_label(found, follows_label=kind is not None, start=start):
            continue
        if kind or text[: found.start()].strip():
            yield kind, label, aside + text[start : found.start()].strip().rstrip(",;|").strip()
        label, start = text[found.start() : found.end()], found.end()
        remark = text[slice(*found.span("aside"))]
        # "Root cause (suspected)" is a suspected root cause.
        kind = kind_of_label(f"{remark} {found['words']}") or kind_of_label(found["words"])
        aside = f"({remark}) " if remark else ""
    yield kind, label, aside + text[start:].strip()


def _stands_as_label(found: re.Match[str], *, follows_label: bool, start: int) -> bool:
    before = found.string[max(start, found.start() - 40) : found.start()]
    is_unmistakable = bool(_UNMISTAKABLE.fullmatch(found["words"]))
    runs_into_number = (
        found[0].endswith(":") and found.string[found.end() : found.end() + 1].isdigit()
    )
    if (found["qualifier"] or runs_into_number) and not is_unmistakable:
        return False  # "Issue 7:" and "bug:42" name something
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
    return is_unmistakable and (set_off or follows_label)
