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
_ROUTINE = re.compile(r"\b(?:INFO|DEBUG|TRACE)\b|level\W{1,3}(?:info|debug)\b|\[(?:info|debug)\]")
# Lines that differ only in numbers are one message, unless the numbers may be status codes.
_COUNTERS = re.compile(r"\b(?![45]\d\d\b)\d+")
LONGEST_FRAME = 500
MOST_FRAMES = 3


def clean_paste(text: str, longest: int) -> str:
    """The distinct messages of a text, then the first few frames of the application's own code.

    The first line and those that report trouble lead, because only the start is embedded.
    """
    messages, frames = _messages_and_frames(text)
    trouble = dict.fromkeys(line for line in messages if _TROUBLE.search(line.lower()))
    if trouble and len(messages) > 1:
        others = [line for line in messages if line not in trouble and not _ROUTINE.search(line)]
        opening = [line for line in others[:1] if line is messages[0]]
        messages = [*opening, *trouble, *others[len(opening) :]]
    steady = _VOLATILE.sub(" ", "\n".join(messages + frames)[:longest])
    lines = dict.fromkeys(" ".join(line.split()) for line in steady.splitlines())
    return "\n".join(filter(None, lines))


def _messages_and_frames(text: str) -> tuple[list[str], list[str]]:
    messages: dict[str, str] = {}
    frames: list[str] = []
    in_library = False
    for line in text.splitlines():
        is_library_source = in_library and line.startswith("    ")
        is_frame = bool(_FRAME.match(line[:LONGEST_FRAME]))
        in_library = is_frame and 'File "' in line and bool(_FRAMEWORK.search(line))
        if is_frame:
            if len(frames) < MOST_FRAMES and not _FRAMEWORK.search(line):
                frames.append(line)
        elif line.strip() and not is_library_source:
            messages.setdefault(_COUNTERS.sub("", line), line)
    return list(messages.values()), frames
