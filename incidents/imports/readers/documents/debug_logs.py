"""Debug manifests, with one attempt per iteration, and lessons-learned documents."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from incidents.extract.dates import find_dates, read_time, start_of
from incidents.imports.readers.documents import headings
from incidents.imports.readers.documents.blocks import Block, Document, render
from incidents.imports.readers.documents.sections import split_sections
from incidents.imports.readers.records import MOST_TITLE, Record, RecordAttempt, entries_of
from precedent_client.sentences import shorten

_ITERATION = re.compile(r"(?i)\W*iteration\W*(\d+)\b\W*(.*)")
_LESSON = re.compile(r"(?i)\W*(?:lesson\W*)?\d{1,3}\s*[.):–—-]\s*(\D.*)")
_CHECKLIST = re.compile(r"(?i)pre-?requisite|check-?list|pre-?(?:debug|flight)|before you")
_FIELD = re.compile(r"([A-Za-z][\w ]{1,30}): *(.*)", re.DOTALL)
_CODE = re.compile(r"\b[1-5]\d\d\b")
_PLACEHOLDER = re.compile(r"(?i)\W*(?:[{\[<(].*[}\]>)]|pending|tb[dc]|to be \w+.*|n/?a)?\W*")
_NO_BETTER = re.compile(
    r"(?i)same (?:\w+ )?(?:failure|error|issue|problem|\d{3})|still (?!need)|no (?:change|effect|"
    r"improvement)|persist|unchanged|unresolved|(?:not|n't|never) (?:been |yet )?(?:resolve|fix|"
    r"work|help|pass|improve)|worse|reverted|fail(?:s|ed) again|^\W*failed"
)
_BETTER = re.compile(
    r"(?i)resolved|fixed|pass(?:es|ed|ing)\b|succe|\bworks\b|improved|new (?:failure|error)"
    r"|no (?:longer|more|errors|failures)|now returns? 2\d\d|\b(?:gone|200|0 errors)\b"
)
_FINAL_OUTCOMES = {
    "resolved": "resolved",
    "needs human": "needs_investigation",
    "iteration limit": "iteration_limit_reached",
}


def is_manifest(document: Document) -> bool:
    names = [block.text for block in document.blocks if block.shape == "heading"]
    has_parts = any(re.search("(?i)error identified|fix applied", name) for name in names)
    named = bool(names) and "debug manifest" in names[0].lower()
    return named or (has_parts and any(_ITERATION.fullmatch(name) for name in names))


def read_manifest(document: Document) -> Record:
    attempts: list[RecordAttempt] = []
    around: list[Block] = []
    for heading, blocks in _split(document.blocks, _ITERATION):
        if heading and (found := _ITERATION.fullmatch(heading.text)):
            attempts.append(_iteration(found[2], blocks))
        else:
            around += [block for block in blocks if block.shape != "heading"]
    facts = _fields(around)
    told = (facts.get("final status") or facts.get("status", "")).lower().lstrip("`*✅ ")
    outcome = next((name for start, name in _FINAL_OUTCOMES.items() if told.startswith(start)), "")
    script, run = facts.get("script", "").strip("`"), facts.get("test run id", "").strip("`")
    title = f"Debugging {PurePosixPath(script).name or 'a test script'}"
    return Record(
        title=shorten(f"{title} (run {run})" if run else title, MOST_TITLE),
        occurred_at=read_time(facts.get("started", ""))
        or next((a.occurred_at for a in attempts), None),
        ended_at=read_time(facts.get("completed", "")),
        status="resolved" if outcome == "resolved" else "closed" if outcome else "open",
        outcome=outcome,
        details={
            key: value for key, value in (("test_run_id", run), ("script_name", script)) if value
        },
        entries=entries_of("note", render([b for b in around if not _FIELD.fullmatch(b.text)])),
        attempts=attempts,
    )


def _iteration(time: str, blocks: list[Block]) -> RecordAttempt:
    parts: dict[str, list[Block]] = {}
    current = parts.setdefault("error", [])
    for block in blocks:
        if block.shape == "heading" and (
            name := re.search("(?i)error|diagnosis|result|fix", block.text)
        ):
            current = parts.setdefault(name[0].lower(), [])
        else:
            current.append(block)
    error = _fields(parts["error"])
    result = re.sub(r"(?i)\s*completed at:? .*", "", render(parts.get("result", [])))
    diagnosis, fix = (_filled(render(parts.get(name, []))) for name in ("diagnosis", "fix"))
    details = {"sampler_name": error.get("sampler", "").strip("`"), "result": _filled(result)}
    return RecordAttempt(
        symptom=render(parts["error"])
        or diagnosis
        or "An error that the manifest does not describe",
        diagnosis=diagnosis,
        fix=fix,
        outcome=_outcome(details["result"]),
        error_category=shorten(error.get("error category", ""), 200),
        response_code=shorten(error.get("response code", "").strip("`"), 200),
        occurred_at=read_time(time),
        details={key: value for key, value in details.items() if value},
    )


def _outcome(result: str) -> str:
    """The first verdict counts: "Resolved. Checkout still fails" went on to a new failure."""
    if not result:
        return "needs_investigation"
    better, no_better = _BETTER.search(result), _NO_BETTER.search(result)
    improved = better and not (no_better and no_better.start() <= better.start())
    return "resolved" if improved else "failed"


def is_lessons(document: Document, name: str) -> bool:
    """Numbered headings that are not a postmortem's numbered sections."""
    titles = [block.text for block in document.blocks if block.shape == "heading"]
    numbered = [found[1] for title in titles if (found := _LESSON.fullmatch(title))]
    lessons = [title for title in numbered if not headings.is_known(title)]
    if len(lessons) * 2 < len(numbered) or not titles:
        return False
    first = titles.index(next((t for t in titles if _LESSON.fullmatch(t)), titles[-1]))
    if any(
        headings.role_named(t) in ("root_cause", "symptom", headings.TIMELINE)
        for t in titles[:first]
    ):
        return False
    if re.search("(?i)lessons", f"{PurePosixPath(name).name} {titles[0]}"):
        return bool(lessons) or any(_CHECKLIST.search(title) for title in titles)
    fixed = [
        _lesson("", blocks).fix
        for heading, blocks in _split(document.blocks, _LESSON)
        if heading and _LESSON.fullmatch(heading.text)
    ]
    return len(lessons) > 1 and all(fixed)


def read_lessons(document: Document, name: str) -> Record:
    attempts: list[RecordAttempt] = []
    around: list[Block] = []
    for heading, blocks in _split(document.blocks, _LESSON):
        if heading and (found := _LESSON.fullmatch(heading.text)):
            attempts.append(_lesson(found[1], blocks))
        elif heading and _CHECKLIST.search(heading.text):
            attempts += _checks(blocks)
            around += [block for block in blocks if not block.level or block.shape == "heading"]
        else:
            around += [heading, *blocks] if heading else blocks
    file = PurePosixPath(name).name
    title = around.pop(0).text if around and around[0].shape == "heading" else file
    days = (
        m.on(0) for m in find_dates(f"{title} ; {file} ; {render(around[:3])}") if not m.swappable
    )
    day = next(filter(None, days), None)
    return Record(
        title=shorten(title, MOST_TITLE),
        occurred_at=start_of(day) if day else None,
        status="resolved",
        outcome="resolved",
        details={"test_run_id": file},
        entries=entries_of("note", render(around)),
        attempts=attempts,
        vouched=True,
    )


def _lesson(title: str, blocks: list[Block]) -> RecordAttempt:
    parts: dict[str, list[Block]] = {"symptom": [], "root_cause": [], "fix": []}
    current = parts["symptom"]
    for section in split_sections(blocks):
        current = parts.get(section.role or "", current)
        if section.name and not (section.named and section.role in parts):
            current.append(Block("paragraph", f"{section.name}:"))
        current += section.blocks
    symptom = render(parts["symptom"])
    code = _CODE.search(title)
    return RecordAttempt(
        symptom=f"{title}\n\n{symptom}".strip(),
        diagnosis=render(parts["root_cause"]),
        fix=render(parts["fix"]),
        outcome="resolved",
        error_category=shorten(title, 200),
        response_code=code[0] if code else "",
    )


def _checks(blocks: list[Block]) -> Iterator[RecordAttempt]:
    items: list[list[Block]] = []
    for block in blocks:
        if block.shape == "item" and block.level == 1:
            items.append([block])
        elif items and block.level and block.shape != "heading":
            items[-1].append(block)
    for item in items:
        check = re.sub(r"^(?:- )?(?:\[[ xX]\]|[☐☑☒]) *", "", render(item))
        yield RecordAttempt(
            symptom=f"Check before debugging: {check}",
            fix=check,
            outcome="resolved",
            error_category="Pre-Debug Validation",
        )


def _split(blocks: list[Block], opener: re.Pattern[str]) -> list[tuple[Block | None, list[Block]]]:
    """Cut at each heading that ranks with the first one that `opener` matches, or above it."""
    found = (b.level for b in blocks if b.shape == "heading" and opener.fullmatch(b.text))
    rank = next(found, 2)
    parts: list[tuple[Block | None, list[Block]]] = [(None, [])]
    for block in blocks:
        is_part = re.match(
            r"(?i)\W*(?:error identified|diagnosis|fix( applied)?$|result after)", block.text
        )
        if block.shape == "heading" and block.level <= rank and not is_part:
            parts.append((block, []))
        else:
            parts[-1][1].append(block)
    return parts


def _fields(blocks: list[Block]) -> dict[str, str]:
    lines = (line for block in blocks for line in block.text.split("\n"))
    found = filter(None, map(_FIELD.fullmatch, lines))
    return {field[1].strip().lower(): field[2].strip() for field in found}


def _filled(text: str) -> str:
    return "" if _PLACEHOLDER.fullmatch(text[:300]) else text
