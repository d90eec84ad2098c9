"""Values given to a credential's name, in env files, YAML, JSON, XML, code and command flags."""

import re
from collections.abc import Iterator

from .names import Secrecy, secrecy_of
from .rules import Span, compiled
from .values import is_password, is_secret, is_token, is_wordy

_MENTION = (
    r"pass|pw|key|token|secret|cred|auth|pat|psk|sig|salt|pepper|jwt|sess|sid|docker|otp|bearer"
)
_QUOTE = r"""\\{0,3}["']"""
_NAME = r"(?<![\w.-])(?P<name>[\w.-]{2,80}+)"
_ASSIGNMENT = rf"""(?x){_NAME}(?:
    (?P<pair>(?:{_QUOTE})?,?\s{{1,40}}(?:{_QUOTE})?[Vv]alue(?:{_QUOTE})?\ ?[:=]\ ?)
  | (?P<element>(?:["']|\ [^<>\n]{{1,80}})?>(?:<!\[CDATA\[)?(?=[^<\n]{{1,4096}}</))
  | (?P<block>:\ [|>][-+]?\r?\n[ \t]{{1,40}})
  | (?:{_QUOTE}|\*\*|`)?\]?[ \t]{{0,40}}(?:
        (?P<equals>=>|:=|=(?!=)|%3[Dd]|:\ (?:str|string|String)\ =) | (?P<colon>:(?!:)(?:\*\*)?)
    )[ \t]{{0,40}}
  | (?P<call>(?:["'],\ ?|\()(?=["']))
  | (?P<space>[ \t]{{1,40}})
)"""
_QUOTED = r"""(?x)[bru]?(?P<quote>\\{0,3}["'`])
    (?P<value>(?>(?:(?!(?P=quote))(?:\\.|[^\n])){0,8192}))(?P=quote)"""
# An unquoted value ends at a space, a quote, markup, or the separator before the next assignment.
_VALUE_END = (
    r"""(?:&(?:[A-Za-z][A-Za-z_.-]{2,40}\d?|[a-z]{1,2})|[;,][\w.-]{1,40}(?: \w{1,20})?)[=:]"""
    r"""|\\[nr"]|</|\]\]>|\]\(|%26"""
)
_BARE_CHARACTER = rf"(?:(?!{_VALUE_END})[!#-&(-_a-~])"
_JUDGED = 256  # characters; reading further before the verdict would make time quadratic


def find_assigned(text: str) -> Iterator[Span]:
    if not compiled(_MENTION).search(text.lower()):
        return
    position = 0
    while match := compiled(_ASSIGNMENT).search(text, position):
        secrecy = secrecy_of(match["name"])
        span = _secret_after(match, secrecy) if secrecy else None
        if span:
            yield span
        position = span.end if span else match.end("name")


def _secret_after(match: re.Match[str], secrecy: Secrecy) -> Span | None:
    text, name = match.string, match["name"]
    if match["space"] and not _takes_an_argument(name):
        return None
    if match["call"] and not (name.startswith(("set", "with")) or ".set" in name or "_" in name):
        return None
    if match["colon"] and text.endswith(":", 0, match.start()):  # part of an ARN or a Redis key
        return None
    if quoted := compiled(_QUOTED).match(text, match.end()):
        start, end = quoted.span("value")
        stated = not match["call"] or secrecy_of(quoted["value"][:80]) is None
    else:
        start, end = _bare_value(text, match.end(), _JUDGED)
        stated = _is_plain_assignment(match, end)
    value = text[start:end]
    if match["space"] and value.startswith("-") and not is_token(value.lstrip("-")):
        return None
    if name == "secretKey" and is_wordy(value):  # Kubernetes: the name of a field in a Secret
        return None
    if name == "PASS" and match["colon"] and value.lower().startswith("test"):  # a test run
        return None
    if not is_secret(value, secrecy) or not (stated or is_password(value)):
        return None
    if not quoted:
        _, end = _bare_value(text, start, None)
        end = _end_of_passphrase(match, end) if secrecy is Secrecy.PASSWORD else end
    return Span(start, end, secrecy.kind)


def _takes_an_argument(name: str) -> bool:
    """`--token x` and `requirepass x` assign without a sign; "the token expired" does not."""
    return name.startswith("-") or "_" in name or name in ("requirepass", "masterauth", "rootpw")


def _bare_value(text: str, start: int, most: int | None) -> tuple[int, int]:
    run = compiled(rf"""["'`]?((?>{_BARE_CHARACTER}{{0,{most or ""}}}))""").match(text, start)
    assert run  # the pattern matches the empty string
    value = run[1].rstrip(".,;:")
    while value.endswith((")", "}", "]")) and not any(opener in value for opener in "({["):
        value = value.rstrip(")}].,;")
    return run.start(1), run.start(1) + len(value)


def _is_plain_assignment(match: re.Match[str], end: int) -> bool:
    """Whether even an ordinary word is the value, unlike in "Forgot password: mail is late"."""
    text, name = match.string, match["name"]
    if match["pair"] or match["element"] or match["block"]:
        return True
    if match["equals"]:
        passed_along = text[match.end() : end] == name and text.startswith((",", ")"), end)
        left_empty = match[0].endswith(" ") and " =" not in match[0]
        return not passed_along and not left_empty
    if match["space"]:
        word = text[match.end() : end]
        common = ("flag", "option", "argument", "parameter", "was", "and", "from", "with", "for")
        if name.startswith("--"):
            rest = compiled(r"[ \t]*(?:$|\r?\n|-|`|\\)").match(text, end)
            return word not in common and bool(rest)
        return "_" not in name and _starts_line(match) and _ends_line(text, end)
    before = text[max(0, match.start() - 60) : match.start()]
    beside_a_user = compiled(r"(?i)\b(?:user(?:name)?|login): \S+\s+$").search(before)
    is_setting = _starts_line(match) or not name.isalpha()
    return bool(beside_a_user or (is_setting and _ends_line(text, end)))


def _end_of_passphrase(match: re.Match[str], end: int) -> int:
    """An XML element's password may hold spaces."""
    return (
        match.string.index("</", end)
        if match["element"] and "]]>" not in match.string[end : end + 3]
        else end
    )


def _starts_line(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 60) : match.start()]
    return bool(compiled(r"(?:^|\n|[{,])[ \t*-]*$").search(before))


def _ends_line(text: str, end: int) -> bool:
    return bool(compiled(r"[ \t]{0,40}(?:$|\r?\n|#|\}|, \w{1,40}:)").match(text, end))
