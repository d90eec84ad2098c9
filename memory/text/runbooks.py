"""The outline of a runbook, which is one Markdown text that opens with its title."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from markdown_it import MarkdownIt

from .vocabulary import kind_of_heading, words_of_heading

# Between the headings that lead to a section.
THEN = " › "
MOST_CHARACTERS = 200_000
SYMPTOM, REMEDY, OTHER = "symptom", "remedy", "other"
# As KubePodCrashLooping is. With two short parts it could be a product, such as PgBouncer.
ALERT_NAME = re.compile(
    r"\b(?:(?:[A-Z]++[a-z0-9]++){3,}|(?=\w{16})(?:[A-Z]++[a-z0-9]++){2})[A-Z]*\b(?<!Exception)"
)

# The parts that any problem may have. Any other heading names a problem or a task of its own.
_PARTS = {
    SYMPTOM: r"meaning|description|summary|overview|purpose|signs?|what (?:it|this)(?: \w+)? means"
    r"|what you(?:['’]ll| will)? see|when to (?:use|run)\b.*|trigger|why (?:it|this) fires"
    r"|bedeutung|significado|constat",
    REMEDY: r"steps|procedure|instructions|actions?|response|what to do|how to (?:fix|resolve)\b.*"
    r"|(?:fix|resolv|mitigat)\w*(?: it| this)?|repair|remed(?:y|ies)"
    r"|(?:immediate|first) (?:actions?|steps)"
    r"|vorgehen(?:sweise)?|schritte|pasos|procedimiento|passos|procédure|手順|步骤|절차",
    OTHER: r"diagnos\w+|triage|investigat\w+|debugging|(?:first |quick |initial |pre-?)?checks?"
    r"|confirm(?: it)?|verif\w+|validat\w+|roll ?back|escalat\w+|prerequisites?|requirements"
    r"|before you (?:start|begin)|afterwards|clean ?up|background|context|severity|dashboards?"
    r"|(?:useful |related )?(?:links|references|resources)|see also|contacts?|notes?|step",
}
_PART = re.compile("|".join(f"(?P<{part}>{words})" for part, words in _PARTS.items()), re.I)
_KINDS = {"symptom": SYMPTOM, "fix": REMEDY}
_STEP = re.compile(r"(?i)(?:step|schritt|paso|passo|étape|шаг) \d")
_NUMBERED = re.compile(r"\d{1,2}[.)] ")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_BOLD_LINE = re.compile(r"\*\*[^*\n]{1,100}\*\*:?")
_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_LONGEST_HEADING = 200
_LONGEST_EXCERPT = 1500
# For a first step that is longer than that, as a script may be. Slack takes 3,000.
_LONGEST_STEP = 2900


@dataclass(frozen=True)
class Section:
    # The headings down to its own. What stands before any has none.
    path: tuple[str, ...]
    anchor: str
    # Lines of the text, from after its heading: up to the next, and up to the end of all beneath.
    start: int
    end: int
    last: int


@dataclass(frozen=True)
class Outline:
    title: str
    lines: list[str]
    sections: list[Section]
    # The lines at which a paragraph, a step or a block of code begins.
    breaks: list[int]
    # For the line of each heading.
    anchors: dict[int, str]

    @property
    def body(self) -> str:
        return self._between(self.sections[0].start, len(self.lines))

    def own_text(self, section: Section) -> str:
        return self._between(section.start, section.end)

    def excerpt(self, section: Section) -> tuple[str, bool]:
        """With what is beneath it, and whether that was cut. No step or command is cut in two."""
        ends = [line for line in self.breaks if section.start < line < section.last]
        whole, kept = self._between(section.start, section.last), ""
        if len(whole) <= _LONGEST_EXCERPT:
            return whole, False
        for end in (*ends, section.last):
            text = self._between(section.start, end)
            if len(text) > (_LONGEST_EXCERPT if kept else _LONGEST_STEP):
                break
            kept = text
        return kept, kept != whole

    def fitting(self, path: tuple[str, ...]) -> Section:
        """Given where the words matched, the section that says what to do about it."""
        matched = next((each for each in self.sections if each.path == path), self.sections[0])
        topic = topic_of(matched.path)
        if topic and _NUMBERED.match(topic[-1]) and (whole := self._if_short(topic[:-1])):
            return whole  # Step 2 is not to be taken without step 1.
        parts = [s for s in self.sections if s.path[:-1] == topic and s.path]
        remedies = [s for s in parts if part_named(s.path[-1]) == REMEDY]
        own = (s for s in remedies if s.path == matched.path[: len(s.path)])
        if remedies and not _STEP.match(remedies[0].path[-1]):
            return next(own, remedies[0])
        if topic or remedies:
            return next((s for s in self.sections if s.path == topic), matched)
        # What to do stands under a heading that we do not know.
        return self._if_short(()) or matched

    def _if_short(self, path: tuple[str, ...]) -> Section | None:
        found = (each for each in self.sections if each.path == path)
        return next((each for each in found if self._is_short(each)), None)

    def _is_short(self, section: Section) -> bool:
        return len(self._between(section.start, section.last)) <= _LONGEST_EXCERPT

    def _between(self, start: int, end: int) -> str:
        return "\n".join(self.lines[start:end]).strip("\n")


def titled(title: str, body: str) -> str:
    return f"# {' '.join(title.split())}\n\n{body}"


def title_of(text: str) -> str:
    """Without reading the rest."""
    return outline_of(text.partition("\n")[0]).title


@lru_cache(maxsize=128)
def outline_of(text: str) -> Outline:
    lines = re.split(r"\r\n?|\n", text)
    tokens = _BLOCKS.parse(text)
    headings = [
        (token.map[0], token.map[1], int(token.tag[1]), _plain(tokens[place + 1].content))
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and not token.level
    ]
    title, start = _plain(lines[0]), 0
    if headings and headings[0][0] == 0:
        _, start, _, title = headings.pop(0)
    # Without headings, people set bold lines above the parts.
    headings = headings or [
        (token.map[0], token.map[1], 2, _plain(token.content))
        for token in tokens
        if token.map and token.level == 1 and _BOLD_LINE.fullmatch(token.content)
    ]
    begins = [heading[0] for heading in headings] + [len(lines)]
    sections = [Section((), "", start, begins[0], len(lines))]
    above: list[tuple[int, str]] = []
    slugs: Counter[str] = Counter()
    for place, (_, start, level, words) in enumerate(headings):
        above = [*(each for each in above if each[0] < level), (level, words)]
        slugs[slug := anchor_of(words)] += 1
        anchor = slug if slugs[slug] == 1 else f"{slug}--{slugs[slug]}"
        later = (headings[n] for n in range(place + 1, len(headings)))
        last = next((each[0] for each in later if each[2] <= level), len(lines))
        path = tuple(name for _, name in above)
        sections.append(Section(path, anchor, start, begins[place + 1], last))
    opening = (t for t in tokens if t.map and (not t.level or t.type == "list_item_open"))
    after_heading = {heading[1] for heading in headings}
    breaks = {t.map[0] for t in opening if t.map and t.level < 2}
    breaks = {line for line in breaks if not {line, line - 1} & after_heading}
    anchors = dict(zip(begins, (section.anchor for section in sections[1:]), strict=False))
    return Outline(title, lines, sections, sorted(breaks), anchors)


def anchor_of(heading: str) -> str:
    return "s-" + re.sub(r"\W+", "-", heading.lower()).strip("-")


def _plain(heading: str) -> str:
    words = re.sub(r"\*\*|`|\{#[^{}]*\}", "", _LINK.sub(r"\1", heading[: 4 * _LONGEST_HEADING]))
    return " ".join(words.replace(THEN.strip(), ">").split())[:_LONGEST_HEADING].strip() or "…"


@lru_cache(maxsize=4096)
def part_named(heading: str) -> str | None:
    if _STEP.match(heading):
        return REMEDY
    if found := _PART.fullmatch(words_of_heading(heading)):
        return found.lastgroup
    kind = kind_of_heading(heading)
    return _KINDS.get(kind, OTHER) if kind else None


def topic_of(path: tuple[str, ...]) -> tuple[str, ...]:
    """The problem or task that a section belongs to. Empty where that is the runbook's own."""
    return path[: next((n for n, name in enumerate(path) if part_named(name)), len(path))]


def path_in(passage: str) -> tuple[str, ...]:
    """A passage's first line is the title and the headings above it."""
    return tuple(passage.partition("\n")[0].split(THEN)[1:])
