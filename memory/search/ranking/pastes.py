"""Taking out of a pasted log, alert or stack trace what differs each time that it happens."""

import re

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
            r"\b(?=[a-f]{0,20}\d)[0-9a-f]{7,}\b",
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
_DIGITS = re.compile(r"\d{4,}|(?<!\d)\d\d?(?!\d)")
LONGEST_LINE = 2000
MOST_FRAMES = 3


def clean_lines(text: str) -> tuple[list[str], list[str]]:
    """The distinct messages of a text, and the first few frames of the application's own code."""
    messages: dict[str, str] = {}
    frames: list[str] = []
    in_library = False
    for line in text.splitlines():
        source_line = in_library and line.startswith("    ")
        is_frame = bool(_FRAME.match(line[:LONGEST_LINE]))
        in_library = is_frame and bool(_FRAMEWORK.search(line)) and 'File "' in line
        if is_frame:
            if len(frames) < MOST_FRAMES and not _FRAMEWORK.search(line):
                frames.append(_steady(line))
        elif not source_line and (message := _steady(line)):
            messages.setdefault(_DIGITS.sub("", message), message)
    return list(messages.values()), frames


def _steady(line: str) -> str:
    return " ".join(_VOLATILE.sub(" ", line).split())
