"""Taking out of a pasted log, alert or stack trace what differs each time that it happens."""

import re

from memory.search.ranking.telling_lines import chances_of_telling

_MONTH = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_SUFFIX = "[bcdfghj-np-tv-xz2-9]"  # Kubernetes draws the ends of pod names from these.
# Status, exit and error codes are short plain numbers, and none of these takes them.
_VOLATILE = re.compile(
    "|".join(
        (
            r"\x1b\[[\d;]*[A-Za-z]",
            r"\b\d{4}[-/]\d\d[-/]\d\d(?:T|\b)",
            rf"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) )?(?:{_MONTH}) {{1,2}}\d\d?(?= \d\d:)",
            r"\b[IWEF][01]\d[0-3]\d(?= \d\d:)",
            r"(?<![\d.:])\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d| (?:UTC|GMT))?(?!\d)",
            r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b",
            r"\b0x[0-9a-fA-F]{9,}\b|\+0x[0-9a-f]+",
            r"\bip(?:-\d{1,3}){4}[\w.-]*",
            r"\b(?:10|127|172|192)(?:\.\d{1,3}){3}\b",
            rf"(?:-[0-9a-f]{{8,10}})?-(?=[a-z]{{0,4}}\d)(?=\d{{0,4}}[a-z]){_SUFFIX}{{5}}\b",
            r"\b(?=[a-f]{0,20}\d)(?=\d{0,20}[a-f])[0-9a-f]{7,}\b",
            r"\[\d+\]|(?:(?<=\.go)|(?<=\.py)|(?<=\.js)|(?<=\.java)):\d+(?::\d+)?",
        )
    )
)
_FRAME = re.compile(
    r"""\s*(?:
        at\ [\w$.<>/\[\]\ ]{1,200}\(.*\)       # Java, JavaScript, .NET
        | at\ \S+:\d+(?::\d+)?$
        | File\ ".*",\ line\ \d+               # Python
        | \S+\.go:\d+(?:\ \+0x\w+)?$
        | from\ \S+:\d+:in\b                   # Ruby
        | \.\.\.\ \d+\ (?:more|common\ frames)
        | Traceback\ \(most\ recent
        | goroutine\ \d+\ \[
    )""",
    re.VERBOSE,
)
_FRAMEWORK = re.compile(
    r"site-packages|dist-packages|/lib/python|node_modules|\(node:|/go/src/|/gems/|Traceback|"
    r"goroutine|\.\.\. \d|at (?:javax?|jdk|sun|scala|kotlin|System|Microsoft|io\.netty|"
    r"org\.(?:springframework|junit|eclipse|hibernate|apache\.(?:catalina|tomcat|coyote)))\."
)
_TROUBLE = re.compile(
    r"error|exception|fatal|panic|fail|caused by|denied|refused|timed? ?out|killed|cannot|unable"
)
_OPENING_ERROR = re.compile(r"^\W{0,20}(?:E\s+)?(\S{0,100}(?:Error|Exception)\b.{8,})")
_ROUTINE = re.compile(r"\b(?:INFO|DEBUG|TRACE)\b|level\W{1,3}(?:info|debug)\b|\[(?:info|debug)\]")
# Lines that differ only in numbers are one message, unless the numbers may be status codes.
_COUNTERS = re.compile(r"\b(?![45]\d\d\b)\d+")
LONGEST_FRAME = 500
MOST_FRAMES = 3
MOST_LINES = 120
FEWEST_LINES_WEIGHED = 3
# What is left of a line that only says where: the same test can fail for another reason.
SETTING_WEIGHT = 0.25
# A line is telling if the model gives it this share of the chance of the paste's likeliest.
TELLING = 0.4


def clean_paste(text: str, longest: int) -> dict[str, float]:
    """The distinct lines of a text with their weights: 1 for those that tell what went wrong.

    Those lead, because only the start is embedded.
    """
    lines = _distinct_lines(text)
    chances = (
        chances_of_telling(lines) if len(lines) >= FEWEST_LINES_WEIGHED else [1.0] * len(lines)
    )
    if not all(is_routine := [_is_routine(line) for line in lines]):
        chances = [
            0 if routine else each for each, routine in zip(chances, is_routine, strict=True)
        ]
    least = TELLING * max(chances, default=0)
    telling, setting, frames = [], [], []
    for line, chance in zip(lines, chances, strict=True):
        if _FRAME.match(line[:LONGEST_FRAME]):
            frames += [] if _FRAMEWORK.search(line) else [line]
        elif chance >= least:
            telling.append(line)
        elif not _ROUTINE.search(line):
            setting.append(line)
    summaries = _repeating(telling)
    telling = [line for line in telling if line not in summaries]
    setting = [*summaries, *setting, *frames[:MOST_FRAMES]]
    cleaned: dict[str, float] = {}
    for some, weight in ((telling, 1.0), (setting, SETTING_WEIGHT if telling else 1.0)):
        for line in some:
            if longest > 0 and (steady := " ".join(_VOLATILE.sub(" ", line[:longest]).split())):
                cleaned.setdefault(steady, weight)
            longest -= len(line) + 1
    return cleaned


def _is_routine(line: str) -> bool:
    head = line[:LONGEST_FRAME]
    return bool(_ROUTINE.search(head) and not _TROUBLE.search(head.lower()))


def _repeating(lines: list[str]) -> list[str]:
    """Such as a test runner's summary, which gives the error again after the name of the test."""
    errors = {found[1].strip() for line in lines if (found := _OPENING_ERROR.search(line))}
    return [
        line
        for line in lines
        if not _OPENING_ERROR.search(line) and line.rstrip().endswith(tuple(errors))
    ]


def _distinct_lines(text: str) -> list[str]:
    """Of a long log, its first line and those that report trouble are the last to be left out."""
    messages: dict[str, str] = {}
    in_library = False
    for line in text.splitlines():
        is_library_source = in_library and line.startswith("    ")
        in_library = 'File "' in line and bool(_FRAMEWORK.search(line))
        if line.strip() and not is_library_source:
            messages.setdefault(_COUNTERS.sub("", line), line)
    lines = list(messages.values())
    if len(lines) <= MOST_LINES:
        return lines

    def is_dull(place: int) -> bool:
        line = lines[place][:LONGEST_FRAME]
        return place > 0 and bool(_FRAME.match(line) or not _TROUBLE.search(line.lower()))

    return [lines[place] for place in sorted(sorted(range(len(lines)), key=is_dull)[:MOST_LINES])]
