"""Where, when and about which error or change a fact speaks."""

import re

_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May)|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_ORDINAL = r"\d\d?(?:st|nd|rd|th)?"
_HTTP_STATUS = r"40\d|41\d|42[1-9]|431|451|499|50[0-8]|52[0-6]"
_PATTERNS = {
    "environment": r"production|staging|development|pre-?production|qa|uat|sandbox|locally"
    r"|(?:test|perf|performance|demo|integration|live|local|canary)"
    r"(?=\ (?:environment|cluster|mode))"
    r"|(?<=\bin\ )(?:test|perf|demo)(?![ ]\w+ing)|(?<=\bthe\ )live",
    "region": r"(?:us|eu|ap|sa|ca|me|af|europe|asia)-[a-z]+-?\d[a-f]?|(?-i:EU|US|UK|APAC|EMEA)",
    "platform": r"android|ios|windows(?=\ )(?-i:(?<=Windows))|linux|macos|arm64|amd64|x86",
    "date": rf"\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{2,4}}|{_ORDINAL}\ (?:of\ )?(?:{_MONTH})"
    rf"|(?:{_MONTH})(?:\ {_ORDINAL})?|(?-i:Q[1-4])|yesterday|today|tonight|\w+day(?='s)"
    r"|(?:last|this)\ (?:week|month|night|year|quarter|morning|[a-z]+day)",
    "occasion": r"(?:inc|incident|sev|outage|ticket|run|build|job|attempt|test)[- ]?\#?\d+(?![.,]\d"
    r"|\ (?:times|[a-z]+s)\b)|(?:first|second|third)\ (?:incident|outage|run|attempt|occurrence)",
    "change": r"(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}|(?<=commit\ )\d{7,40}"
    r"|(?:(?<=request\ \#)|(?<=request\ !)|(?<=pull\ request\ )"
    r"|(?<=merge\ request\ )|(?<=\ \#))\d+",
    "release": r"(?:fixed|addressed|resolved|patched|introduced|shipped)\ in\ "
    r"(?:release\ |version\ )?v?\d+(?:\.\d+)+",
    "error": rf"(?:(?<=code\ )|(?<=error\ )|(?<=errno\ )|(?<=status\ )|(?<=sqlstate\ )|(?<=exit\ )"
    rf"|(?<=signal\ )|(?<=http\ ))(?:\d\w+|\d|(?-i:[A-Z][A-Z_\d]{{3,}}))|[1-5]xx"
    rf"|(?:(?<=returns\ )|(?<=return\ )|(?<=answers\ )|(?<=with\ )|(?<=gets\ )"
    rf"|(?<=\ba\ )|(?<=\bon\ ))"
    rf"(?:{_HTTP_STATUS})(?!\ ?(?:ms|[kmg]i?b|%|rows|requests|connections|seconds?|threads|users))"
    rf"|(?:{_HTTP_STATUS})(?=\ (?:errors?|responses?|from|means)\b)|(?:40[1-9]|429|50[2-4])(?=s\b)"
    r"|(?-i:E(?:CONN|NO|ADDR|TIMED|HOST|NET|ACCES|PERM|PIPE|MFILE|AI_|EXIST|BUSY|AGAIN)[A-Z]*"
    r"|ERR_[A-Z_]+|SIG(?:SEGV|ABRT|BUS|KILL)|(?:ORA|TS|CS|PLS|TNS|AADSTS)-?\d{4,6}"
    r"|[A-Z]\w+(?:Exception|Error|BackOff))",
}
_MARKS = {
    aspect: re.compile(
        rf"(?<![\w./-])(?:{pattern})(?=s?(?![\w/]|[.-]\w))", re.IGNORECASE | re.VERBOSE
    )
    for aspect, pattern in _PATTERNS.items()
}
# A fact may be about one of these ("the bucket is in us-east-1"), and not merely set in it.
_CAN_BE_THE_POINT = {"environment", "region", "platform", "date", "error"}
_PLACING = re.compile(
    r"\b(?:lives?|located|hosted|resides?|stored|kept|is|are|runs?|deployed|points?|replicates?"
    r"|fails? over|expires?|ends?|due|until|scheduled)(?: only)? (?:in|on|at|to|for|until)?"
    r" ?(?:the |region )?$",
    re.IGNORECASE,
)

Circumstances = dict[str, frozenset[str]]


def find_circumstances(text: str) -> tuple[Circumstances, list[tuple[int, int]]]:
    """The marks of each aspect, and where in the text they stand."""
    marks, spans = {}, []
    for aspect, pattern in _MARKS.items():
        found = [mark for mark in pattern.finditer(text) if not _is_the_point(aspect, mark, text)]
        if found:
            marks[aspect] = frozenset(re.sub(r"[\s#-]", "", mark[0].lower()) for mark in found)
            spans += [mark.span() for mark in found]
    return marks, spans


def _is_the_point(aspect: str, mark: re.Match[str], text: str) -> bool:
    if aspect not in _CAN_BE_THE_POINT:
        return False
    before = text[: mark.start()]
    # With a value already given ("is 60 in us-east-1"), the place is a circumstance again.
    ends_clause = re.match(r"(?: region)?(?:,? \d{4})?\s*(?:[.,;]|$)", text[mark.end() :])
    return bool(ends_clause and _PLACING.search(before))


def aspects_apart(first: Circumstances, second: Circumstances) -> set[str]:
    """Those of which each side names something that the other does not."""
    return {
        aspect
        for aspect in first.keys() & second.keys()
        if first[aspect] - second[aspect] and second[aspect] - first[aspect]
    }
