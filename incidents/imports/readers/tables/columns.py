"""Guess what each column of a table holds, from its name and a sample of its values."""

import re
from functools import lru_cache
from typing import Literal, cast
from unicodedata import normalize

from incidents.extract.dates import read_time
from incidents.imports.readers.documents.headings import role_named

Field = Literal[
    "title", "id", "date", "ended", "service", "environment", "severity", "status", "topics", "url",
    "symptom", "root_cause", "fix", "ruled_out", "warning_sign", "gotcha", "next_step",
    "text", "note", "detail", "ignore",
]  # fmt: skip
Mapping = dict[str, Field]

# A field here takes one column. Where several fit, the earliest name wins.
SINGLE: dict[Field, list[str]] = {
    "title": ["(?:incident |issue |ticket )?title", "summary", "subject|headline|short description",
              "(?:incident )?name", "incident|issue|problem"],
    "id": ["(?:issue )?key", "external id", "(?:incident |ticket )?id", "issue id",
           "(?:incident |ticket )?(?:number|no|nr|ref|reference)|ticket|#"],
    "date": ["occurred(?: at| on)?|(?:incident|outage|event) (?:date|start|time)|date of incident",
             "(?:impact )?start(?:ed)?(?: at| on| date| time)?|began", "date(?: ?time)?|when|day",
             "(?:date )?(?:created|opened|reported|detected|triggered)(?: at| on| date| time)?",
             "time(?:stamp)?|datum|fecha"],
    "ended": ["(?:date )?(?:resolved|closed|ended|end)(?: at| on| date| time)?|resolution ?date"],
    "service": ["(?:affected |impacted )?services?(?: name)?", "components?(?: s)?",
                "(?:affected )?(?:systems?|applications?|app|product)"],
    "environment": ["environment|env"],
    "severity": ["severity|sev", "priority(?: name)?", "urgency"],
    "status": ["status|state"],
    "url": ["html url|web url", "(?:source |postmortem |incident |issue )?(?:url|link)|permalink"],
}  # fmt: skip
_MANY: dict[Field, str] = {
    "topics": "labels?|tags?|topics?|category|categories|keywords",
    "text": "description|(?:body )?details|body|text|content|post ?mortem|write ?up|what happened",
    "note": "(?:comment )?comments?|notes?|timeline|work notes",
    "fix": "(?:resolution|close) notes?|fix description|remedy",
}
_FACTS = ("symptom", "root_cause", "fix", "ruled_out", "warning_sign", "gotcha", "next_step")
# Jira's "Resolution" says how a ticket ended, not how the fault was fixed.
_VERDICT = re.compile(
    r"(?i)done|fixed|(?:un)?resolved|won.?t (?:fix|do)|duplicate|incomplete|cannot reproduce"
    r"|invalid|declined|not a (?:bug|problem)|closed|completed?|yes|no"
    r"|high|medium|low|critical|major|minor"
)
# The same column in Jira's translations, whose verdicts are too many to list.
_RESOLUTION = re.compile("resolución|résolution|resolução|lösung|решение|解决方案|解決策|해결책")


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    name = re.sub(r"(?i)^custom field \((.*)\)$", r"\1", name.strip())
    name = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return " ".join(re.findall(r"[^\W_]+", name.lower())) or name.strip()


def field_named(name: str) -> Field | None:
    if not name or len(name) > 80:
        return None
    words = _words(name)
    for field, choices in SINGLE.items():
        if re.fullmatch("|".join(choices), words):
            return field
    for field, pattern in _MANY.items():
        if re.fullmatch(pattern, words):
            return field
    role = role_named(words)
    return cast(Field, role) if role in _FACTS else None


def guess_mapping(samples: dict[str, list[str]]) -> Mapping:
    """`samples` has some values of every column that is not empty."""
    mapping: Mapping = {}
    for field, choices in SINGLE.items():
        fitting = (
            name
            for pattern in choices
            for name in samples
            if re.fullmatch(pattern, _words(name)) and _suits(field, samples[name])
        )
        if name := next(fitting, None):
            mapping[name] = field
    for name, values in samples.items():
        if name not in mapping:
            mapping[name] = _other_field(name, values)
    _fill_gaps(mapping, samples)
    return {name: mapping[name] for name in samples}


def holds_incidents(mapping: Mapping) -> bool:
    """A workbook's cover sheet or a list of settings does not."""
    is_recognised = len(mapping) > 2 or any(map(field_named, mapping))
    return is_recognised and not {"title", "text", *_FACTS}.isdisjoint(mapping.values())


def _suits(field: Field, values: list[str]) -> bool:
    if field in ("date", "ended"):
        return sum(read_time(value) is not None for value in values) * 2 >= len(values)
    if field == "title":
        return not all(re.fullmatch(r"[A-Za-z#]*-?\d+", value) for value in values)
    if field == "url":
        return any(value.startswith("http") for value in values)
    return field in ("service", "id") or not _is_prose(values)


def _is_prose(values: list[str]) -> bool:
    return sum(len(value.split()) for value in values) > 5 * len(values)


def _other_field(name: str, values: list[str]) -> Field:
    field = field_named(name)
    if field in _FACTS and all(
        _VERDICT.fullmatch(normalize("NFKC", v).rstrip(".")) for v in values
    ):
        return "detail"
    if _RESOLUTION.fullmatch(_words(name)) and all(len(value) < 20 for value in values):
        return "detail"
    if field == "title" and _is_prose(values):
        return "symptom"
    if field and field not in SINGLE:
        return field
    return "note" if _is_prose(values) else "detail"


def _fill_gaps(mapping: Mapping, samples: dict[str, list[str]]) -> None:
    """PagerDuty's CSV calls its title "description", and a spreadsheet may call it anything."""
    spare = [name for name in samples if mapping[name] in ("detail", "note")]
    if "date" not in mapping.values():
        dated = (n for n in spare if all(not v.isdigit() and read_time(v) for v in samples[n]))
        if name := next(dated, None):
            mapping[name] = "date"
    if "title" not in mapping.values() and "symptom" not in mapping.values():
        short = [n for n in samples if mapping[n] == "text" and max(map(len, samples[n])) < 200]
        wordy = [n for n in spare if mapping[n] != "date" and any(" " in v for v in samples[n])]
        if short or (wordy and "text" not in mapping.values()):
            mapping[(short or wordy)[0]] = "title"
