"""Whether a document is a runbook or the account of an incident. In doubt it is an incident."""

import re
from itertools import pairwise
from pathlib import PurePosixPath

from incidents.extract.dates import find_dates
from incidents.imports.readers.documents import headings
from incidents.imports.readers.documents.blocks import CELL_BREAK, Block, Document
from memory.text.runbooks import OTHER, REMEDY, part_named

ENOUGH = 3
# Nothing else outweighs a document's own word for what it is.
DECLARED = 100

_RUNBOOK = (
    r"(?:run|play)[ _-]?books?|sops?|how[ _-]?tos?|troubleshooting|procedures?"
    r"|betriebshandbuch|手順書"
)
_INCIDENT = r"post[ _-]?(?:mortems?|incident)|incidents?|incidente|outages?|rcas?|pirs?|retros?"
_NAMED_RUNBOOK = re.compile(
    rf"(?i)^\W*(?:{_RUNBOOK})(?![a-z])|\b(?:{_RUNBOOK}|guide|on[ -]?call)\W*$"
)
_NAMED_INCIDENT = re.compile(
    r"(?i)post[ _-]?(?:mortem|incident)|\brca\b|incident (?:report|review)|^\W*incident\b(?! resp)"
)
_FOLDERS = {
    ENOUGH: re.compile(
        rf"(?i)(?:.*[ _-])?(?:{_RUNBOOK}|on[ _-]?call|alerts|alarms)(?:[ _-].*|\.zip)?"
    ),
    -ENOUGH: re.compile(rf"(?i)(?:.*[ _-])?(?:{_INCIDENT})(?:[ _-](?!resp).*|\.zip)?"),
}
_OF_A_REVIEW = re.compile(
    r"action items?|follow[ -]?ups?.*|lessons.*|what (?:happened|went).*|(?:five|5) whys"
    r"|contributing factors|where we got lucky|duration|time to \w+|incident commander"
)
_PAST = re.compile(
    r"(?i)\b(?:was|were|had|did|\w{3,}ed (?:the|a|an|it|our|at|on|for|from|after|back)"
    r"|(?:we|it|which) (?:\w{2,}ed|ran|saw|found|took|got|made|lost)|wurden?|war|fue|était|foi)\b"
)
_TO_THE_READER = re.compile(
    r"(?im)\b(?:if|you|your|usually|normally|means|otherwise|do not|don['’]t|never|wenn|si)\b"
    r"|(?:^|[.;,:] )(?:then )?(?:check|run|look|find|use|make sure|confirm|verify|ask|tell|wait|see"
    r"|restart|delete|scale|raise|switch|stop|start|open|page|escalate|roll back) "
)
_TEMPLATE = re.compile(
    rf"(?>(?:[\W_\d]|{_RUNBOOK}|{_INCIDENT}|report|alert)*)template"
    rf"[\W_]*(?:{_RUNBOOK}|{_INCIDENT})?"
)
_PLACEHOLDER = re.compile(r"\{\{[^{}]{1,80}\}\}|\[[^\[\]]{3,80}\](?!\()|<[\w -]{3,40}>")
_FEW_WORDS = 25
_SAMPLE = 400  # blocks


def leaning_of(
    document: Document, name: str, title: str, *, alerts: int, is_published: bool
) -> int:
    """`alerts` is 1 if it names any in passing, and 2 if it lists those that it is for."""
    properties, blocks = document.properties, document.blocks[:_SAMPLE]
    for key in ("type", "kind", "layout", "doc type", "format"):
        if re.fullmatch(rf"(?i)(?:precedent-)?(?:{_RUNBOOK})", properties.get(key, "")):
            return DECLARED
        if re.fullmatch(rf"(?i){_INCIDENT}", properties.get(key, "")):
            return -DECLARED
    stem = PurePosixPath(name).stem.replace("_", " ")
    parts = [_part(block) for block in blocks if block.shape != "code"]
    own = {p for p in parts if part_named(p) in (OTHER, REMEDY) and not headings.is_known(p)}
    own |= {"meaning", "diagnosis"} & {*map(headings.words_of, parts)}
    commands = sum(b.text.count("`") // 2 for b in blocks if b.shape != "code") > 1
    signs = (
        (3, any(map(_NAMED_RUNBOOK.search, (title, stem)))),
        (alerts, True),
        (min(len(own), 2), True),
        (1, any(a.number and b.shape == "code" for a, b in pairwise(blocks))),
        (1, commands or any(block.shape == "code" for block in blocks)),
        (-4, any(map(_NAMED_INCIDENT.search, (title, stem)))),
        (-4, _is_dated(blocks, f"{title} ; {stem}", properties)),
        (-3, any(headings.role_named(part) == headings.TIMELINE for part in parts)),
        (-2, any(_OF_A_REVIEW.fullmatch(headings.words_of(part)) for part in parts)),
        # A post that tells its readers of an outage also addresses them, and shows commands.
        (-2, is_published),
        (_voice(blocks), True),
    )
    return sum(weight for weight, holds in signs if holds)


def leaning_of_place(path: str) -> int:
    """The nearest folder that says what it holds."""
    for folder in reversed(path.split("/")[:-1]):
        for leaning, pattern in _FOLDERS.items():
            if pattern.fullmatch(folder):
                return leaning
    return 0


def _part(block: Block) -> str:
    """A heading, or the label that a line opens with."""
    first = block.text[:80].partition("\n")[0]
    return first if block.shape == "heading" else re.split(r"[:：]| \| ", first)[0]


def _is_dated(blocks: list[Block], names: str, properties: dict[str, str]) -> bool:
    """The day of an event, as against that of the last edit."""
    labelled = [b.text for b in blocks if headings.property_named(_part(b)) in ("began", "date")]
    labelled += [v for key, v in properties.items() if headings.property_named(key) == "began"]
    opening = [b.text[:200] for b in blocks[:6] if re.match(r"(?:On|At|Between|From|Am) ", b.text)]
    return any(find_dates(text[:300]) for text in (names, *labelled, *opening))


def _voice(blocks: list[Block]) -> int:
    """A runbook tells its reader what to do; an account tells what was done."""
    text = "\n".join(block.text[:2000] for block in blocks if block.shape != "code")
    past, direct = len(_PAST.findall(text)), len(_TO_THE_READER.findall(text))
    if direct > 2 * past:
        return 2 if direct > 1 else 1
    return 1 if direct > past else -2 if past > direct + 1 else 0


def why_neither(document: Document, name: str, text: str) -> str:
    stem = PurePosixPath(name).stem.lower()
    told = [block for block in document.blocks if block.shape != "heading"]
    if _TEMPLATE.fullmatch(stem) or _is_unfilled(document):
        return "It is a template."
    if stem not in ("index", "_index", "readme", "summary", "_sidebar", "home", "toc"):
        return ""
    listed = [block for block in told if block.shape == "item" or CELL_BREAK in block.text]
    links = len(re.findall(r"\]\((?!https?:)|\[\[", text)) or "toctree" in text
    has_parts = any(part_named(b.text) == REMEDY or b.shape == "code" for b in document.blocks)
    is_contents = links and links * 2 >= len(listed) and len(told) - len(listed) <= max(links, 3)
    return "It is a table of contents." if is_contents and not has_parts else ""


def _is_unfilled(document: Document) -> bool:
    """Its title is a placeholder, as is nearly all that stands under its headings."""
    blocks = document.blocks[:_SAMPLE]
    heads = [block.text[:200] for block in blocks if block.shape == "heading"]
    if not (heads[1:] and _PLACEHOLDER.search(heads[0])):
        return False
    told = " ".join(block.text[:2000] for block in blocks if block.shape != "heading")
    rest, placeholders = _PLACEHOLDER.subn("", told)
    has_code = any(block.shape == "code" for block in blocks)
    return bool(placeholders) and not has_code and len(rest.split()) < _FEW_WORDS
