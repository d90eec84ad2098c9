"""A credential alone on its line, after the command that prints it or words that announce it."""

import re
from collections.abc import Iterator

from .names import MENTION, Secrecy, secrecy_of
from .rules import Span, compiled
from .values import is_password, is_random, is_secret, is_strong, is_token

# Output that lacks a final line break runs into the next prompt.
_ALONE = r"""(?mx)\n\ ?(?P<speaker>(?:\[[\d:\ APM]{4,11}\]\ )?[\w.@]{2,30}:\ )?(?:=>\ )?
    (?P<quote>["'`]?)(?P<secret>[^\s"'`]{6,4096}?)(?P=quote)
    (?:%?\ ?$|(?:@[\w.-]{1,64}:[~/]|\[\w{1,32}@[\w.-]{1,64}\ )\S{0,100}[$\#])"""
# Rulers, fences, and the name and time above a chat message.
_BETWEEN = r"[\s=+─-]*|\s?```\w*|[\w. ]{2,40} \[?\d\d?:\d\d(?: [AP]M)?\]?"
_ASKS = r"(?i)\b(?:password|pw|token|api key)\b[^.?]{0,60}\?$"
_PROMPT = r"(?:^|[\w~\])])\ ?[$#>%❯]\ |^\ ?(?:kubectl|aws|gcloud|az|vault|terraform|cat|echo)\ "
_PRINTS = (
    r"(?<![A-Za-z])(?:get|output|print|printenv|access|cat|echo|read|show|view|reveal|decrypt|GET"
    r"|base64 (?:-d|-D|--decode)|(?:auth|create|auth:) ?token|find-generic-password)(?![A-Za-z])"
)
_PRINTS_A_FACT = (
    r"sum\b|\bwc\b|dgst|md5|\.pub\b|pub(?:lic)?[._-]?key|\.metadata"
    r"|\.data\.(?:user(?:name)?|host|port|database)\b|(?:[Ii]d|Arn|ARN|uid)\b['\"}]*(?: -|$)"
)
# A console prints what an expression comes to, and its last name says what that is.
_EXPRESSION = (
    r"""(?:\(i?[Pp]db\) p+ |(?:.*> )?[\w$.:()]+(?:[.:]|[\[(]["':]))(\w{2,80})["'\])]{0,3}"""
)
_OTHER_SUBJECT = r"(?i)\b(?:ids?|commit|hash|digest|fingerprint|trace|pods?|error|failed)\b"
_MAKES = (
    r"openssl rand|wg gen(?:key|psk)|pwgen|token_(?:hex|urlsafe)|generate_key|rails secret"
    r"| keygen$|key:generate|token (?:create|generate)|keys list .*\.value"
)
_LISTED = r"""(?m)^ ?[\w.@-]{1,64}(?::| \S{1,40} | |,)"?([^\s":]{8,128})"?(?: \*)?$"""
_NOT_AN_ANSWER = (
    r"[A-Z\d]+(?:_[A-Z\d]+)+|[\w.-]+=[^=].*|.*[:,;{(]|<.*|[-#@].{0,20}|\w+\(.*\)"
    r"|[\w.-]+@[\w.-]+:.*"
)
_LISTING = r"(?i)\bcat \S{0,200}(?:secrets|passw|cred|users|tokens).{0,40}\n((?:.+\n){0,20}.*)"


def find_answers(text: str) -> Iterator[Span]:
    if "\n" not in text:
        return
    answered: tuple[re.Match[str], Secrecy] | None = None
    for line in compiled(_ALONE).finditer(text):
        value = line["secret"]
        if compiled(_NOT_AN_ANSWER).fullmatch(value[:256]):
            continue
        above = text[max(0, line.start() - 400) : line.start()].split("\n")[:-5:-1]
        asked = next((row for row in above if not compiled(_BETWEEN).fullmatch(row)), "").strip()
        if answered and answered[0].end() == line.start() and len(answered[0][0]) == len(line[0]):
            secrecy: Secrecy | None = answered[1]  # one more of a list
        elif compiled(_ASKS).search(asked) and not compiled(_OTHER_SUBJECT).search(asked):
            secrecy = None if value.islower() else Secrecy.LIKELY
        else:
            secrecy = None if line["speaker"] else _announced(asked, value)
        if secrecy and is_secret(value, secrecy, stated=False):
            yield Span(*line.span("secret"), secrecy.kind)
            answered = line, secrecy
    if "cat " in text:
        for file in compiled(_LISTING).finditer(text):
            for entry in compiled(_LISTED).finditer(text, *file.span(1)):
                if is_strong(entry[1]):
                    yield Span(*entry.span(1), "password")
    if ".data" in text:  # kubectl get secret x -o jsonpath={.data}
        for data in compiled(r"get secrets? .{0,200}\.data\}?['\"]?\n(.+)").finditer(text):
            for entry in compiled(r""":"?([\w+/]{8,}=*)""").finditer(text, *data.span(1)):
                if is_password(entry[1]):
                    yield Span(*entry.span(1), "secret")


def _announced(line: str, value: str) -> Secrecy | None:
    if compiled(_MAKES).search(line):
        return Secrecy.POSSIBLE
    if not compiled(MENTION).search(line.lower()):
        return None
    names = compiled(r"[\w-]{2,80}").findall(line)
    files = compiled(r"\w{2,40}\.(?:key|cookie)\b").findall(line)
    expression = compiled(_EXPRESSION).fullmatch(line)
    if expression and (secrecy := secrecy_of(expression[1])):
        return secrecy
    if compiled(_PROMPT).search(line):
        if not compiled(_PRINTS).search(line) or compiled(_PRINTS_A_FACT).search(line):
            return None
        found = [*map(secrecy_of, names + files)]
        if "secret" in line and ("base64" in line or "-value" in line):
            found.append(Secrecy.LIKELY)
        return max((secrecy for secrecy in found if secrecy), default=None)
    label = line.strip("\"'`*#:=, ")
    if len(names) <= 4 and compiled(r"[\w .-]{2,60}").fullmatch(label):
        secrecy = secrecy_of(label)
        # One of a list of names is no label for the next, so the value has to speak for itself.
        if secrecy and (line.endswith(":") or is_random(value) or secrecy >= Secrecy.SECRET):
            return secrecy
    noun = compiled(r"(?i)\b(?:pass(?:word|phrase)|token|secret|(?:api|access|license) key)\b")
    mentions = noun.findall(line)
    if mentions and line.endswith(":") and not compiled(_OTHER_SUBJECT).search(line):
        is_password_line = any(word.lower().startswith("pass") for word in mentions)
        return Secrecy.LIKELY if is_password_line else Secrecy.POSSIBLE if is_token(value) else None
    return None
