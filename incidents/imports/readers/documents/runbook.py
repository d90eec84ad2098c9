"""A document as a runbook: its text as it was written, and what it says that it is for."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import PurePosixPath

from incidents.extract.dates import find_dates, start_of
from incidents.imports.readers.documents import headings
from incidents.imports.readers.documents.blocks import CELL_BREAK, Document
from incidents.imports.readers.documents.runbook_signs import leaning_of, why_neither
from incidents.imports.readers.documents.to_markdown import as_markdown
from incidents.imports.readers.records import MOST_TITLE, Record, RunbookRecord
from memory.text.runbooks import ALERT_NAME, MOST_CHARACTERS, outline_of, part_named
from memory.text.vocabulary import tells_nothing
from precedent_client.sentences import shorten

_MOST_NAMES = 50
_LABELS = {
    "alerts": r"(?:related |triggering |prometheus )?(?:alerts?|alarme?s?|alert[ae]s?|monitors?)"
    r"(?: ?names?)?|(?:paged|triggered|fired) by|(?:nagios|icinga) check|アラート名?|告警",
    "services": r"applies to|apps?|applications?",
    "reviewed": r"(?:last )?(?:reviewed|verified|tested|updated|modified|edited)(?: on| at| date)?"
    r"|lastmod|revision",
}
_LABEL = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _LABELS.items()))
_FIELD = re.compile(r"[(\W]*([^:：\n|]{2,30}?)[:：]\s*(.+?)\)?$")
_ONLY_A_NAME = re.compile(r"(?:[A-Z]+[a-z0-9]+){2,}[A-Z]*")
_RULE = re.compile(r"(?m)^\W*alert: *[\"']?([\w-]+)")
_PAGES = re.compile(rf"`?({ALERT_NAME.pattern})`? (?:alert|fires|is firing|pages)\b")
_PAGED_AS = re.compile(
    r"(?i:\b(?:page[sd]|triggered|fires) (?:as|by|for)|\b(?:alert[ae]?|alarm|monitor|page)"
    r"(?: name)?(?: is)?(?: called| named)?)\s+"
    rf"(?:`([\w.-]{{6,80}})`|({ALERT_NAME.pattern}))"
)


def read_runbook(document: Document, name: str, as_incident: Record) -> RunbookRecord:
    title, text = _titled(document, name, as_incident)
    said: dict[str, list[str]] = {label: [] for label in _LABELS}
    for label, value in _fields(document):
        found = _LABEL.fullmatch(headings.words_of(label))
        kind = "services" if headings.property_named(label) == "service" else None
        if kind := found.lastgroup if found else kind:
            said[kind].append(value)
    labelled = _names(said["alerts"], most_words=8)
    alerts = list(dict.fromkeys([*labelled, *_alerts_in_passing(document, title, name)]))
    days = [m.on(0) for value in said["reviewed"] for m in find_dates(value) if m.year]
    return RunbookRecord(
        title=shorten(title, MOST_TITLE),
        text=text if len(text) <= MOST_CHARACTERS else "",
        services=_names(said["services"], most_words=3),
        alerts=alerts[:_MOST_NAMES],
        topics=as_incident.topics,
        reviewed_at=start_of(max(filter(None, days))) if any(days) else None,
        leaning=leaning_of(
            document,
            name,
            title,
            alerts=bool(alerts) + bool(labelled),
            is_published=bool(as_incident.occurred_at and not days),
        ),
        is_neither=why_neither(document, name, text),
    )


def _titled(document: Document, name: str, as_incident: Record) -> tuple[str, str]:
    text = document.markdown or as_markdown(document.blocks)
    text = re.sub(r"\A(?:\s*(?:<!--.*?-->|\[\[?_?TOC_?\]\]?))+", "", text, flags=re.DOTALL)
    text = text.strip("\n").rstrip()
    stated = document.properties.get("title", "")
    # An exported page has its place in the site above its heading.
    above = re.match(r"(?:[^\n#`]{0,120}\n+){0,2}(?=# )", "" if document.markdown else text)
    text = text[above.end() :] if above else text
    outline = outline_of(text[:MOST_CHARACTERS])
    is_title = not stated or outline.lines[0].startswith("# ") or stated == outline.title
    if (start := outline.sections[0].start) and is_title and not part_named(outline.title):
        return outline.title, "\n".join(text.split("\n")[start:]).strip("\n")
    path = PurePosixPath(name)
    stem = path.parent.name if path.stem.lower() in ("index", "_index", "readme") else path.stem
    from_name = re.sub("[-_]+", " ", stem).strip()
    is_its_own = not as_incident.own_title and as_incident.title in text[:300].split("\n")
    title = stated or document.properties.get("page title") or as_incident.title * is_its_own
    return title or from_name[:1].upper() + from_name[1:] or as_incident.title, text


def _fields(document: Document) -> Iterator[tuple[str, str]]:
    """Of the front matter, and of lines, rows and first columns that are a label and values."""
    yield from document.properties.items()
    column = ""
    for block, following in zip_longest(document.blocks, document.blocks[1:]):
        first = block.text.partition(CELL_BREAK)[0]
        is_above_code = following and following.shape == "row" and following.text.startswith("`")
        column = column if block.shape == "row" else ""
        if column:
            yield column, first
        elif block.shape == "row" and is_above_code and _LABEL.fullmatch(first.lower()):
            column = first
        elif block.shape == "row" and block.text.count(CELL_BREAK) == 1:
            label, _, value = block.text.partition(CELL_BREAK)
            if not (following and following.shape == "row" and len(value.split()) > 8):
                yield label, value
        elif block.shape != "code":
            lines = (line[:500] for line in block.text.split("\n")[:20])
            yield from ((found[1], found[2]) for line in lines if (found := _FIELD.match(line)))
            # A list of definitions has the value beneath its label.
            if block.text.endswith(":") and following and following.shape == "paragraph":
                yield block.text, following.text


def _names(values: list[str], *, most_words: int) -> list[str]:
    firsts = (value.partition(". ")[0] for value in values)
    parts = (part for value in firsts for part in re.split(r"[,;]| / |`\s*(?:and |or )?`", value))
    names = (re.sub(r"\(.*", "", part).strip(" `\"'[].") for part in parts)
    fitting = (name for name in names if 0 < len(name.split()) <= most_words and len(name) < 120)
    told = (name for name in fitting if not tells_nothing(name) and name[0] not in "<{")
    return list(dict.fromkeys(told))[:_MOST_NAMES]


def _alerts_in_passing(document: Document, title: str, name: str) -> Iterator[str]:
    """Those that head it or a section of it, that it quotes the rule of, or that it says fire."""
    yield from filter(ALERT_NAME.fullmatch, [PurePosixPath(name).stem])
    yield from document.properties.get("check", "").split()[:1]
    parts = {headings.words_of(b.text) for b in document.blocks if b.shape == "heading"}
    if _ONLY_A_NAME.fullmatch(title) or ("meaning" in parts and title.isalnum()):
        yield title
    yield from ALERT_NAME.findall(title)
    for block in document.blocks:
        if block.shape == "heading":
            yield from ALERT_NAME.findall(block.text[:300])
        elif block.shape == "code":
            yield from _RULE.findall(block.text)
        else:
            yield from _PAGES.findall(block.text[:2000])
            yield from map("".join, _PAGED_AS.findall(block.text[:2000]))
