"""A name and its value on one line: env files, YAML, JSON, XML, logs and code."""

import re
from collections.abc import Iterator

from .assigned_values import DIRECTIVES, read_value
from .names import MENTION, Secrecy, parts_of, secrecy_of
from .rules import Span, compiled

_SIGN = r"""(?x)
    (?P<pair>(?:["']|</\w{1,20}>)?[,;]?(?:\ (?!value)[\w:-]{1,30}="[^"\n]{0,80}"){0,3}
        (?:[\s,]{0,3}["']?(?:Parameter|\w{1,20}:)?[Vv]alue["']?\ ?[:=]\ ?|\s{0,3}<(?:value|string)>)
        | >\s{0,3}<Value> | "\]=>\s{1,2}string\(\d+\)\  | ";s:\d+:)
  | (?P<element>(?:["']|\ [^<>\n]{1,160})?>(?:\s{0,2}<!\[CDATA\[|\n\ ?)?(?=[^<]{1,4096}</))
  | (?:["'`]|\*{1,2}|_)?[\])]?(?:\ (?:\#?\d{1,2}|\[[^\]\n]{0,30}\]|\([^)\n]{0,30}\)))?\ ?(?:
        (?P<loose>===?|!==?|\|\||\?\?|->(?=\ )|or(?=\ ["']))
      | (?P<equals>=>|[:?]?=|<-|:-(?=[^\s}]{1,200}\})
          |:?\ (?:&|As\ )?(?:str|[Ss]tring|SecretStr)\??\ =)
      | (?P<colon>\.{3,60}(?=\ )|(?:\.{2,60}\ ?)?(?::(?!:)|::(?=\ ))(?:\*{1,2}(?=\ ))?)
    )\ ?(?:(?:&[\w-]{1,40}|!!str)\ (?=\S))?
  | (?P<call>(?:["'],\ ?|\()(?=(?:[bu]|<<)?["'])|,\ (?=<<"))
  | (?P<space>["']?\ |"\n\n(?=\S{1,256}\n--))
"""


def find_assigned(text: str, lowered: str) -> Iterator[Span]:
    position = 0
    while mention := compiled(rf"(?:{MENTION})[\w.-]{{0,80}}").search(lowered, position):
        position = mention.end()
        sign = compiled(_SIGN).match(text, position)
        if not sign:
            continue
        before = text[max(0, mention.start() - 80) : mention.start()]
        head = compiled(r"[\w.-]*").match(before[::-1])
        start = mention.start() - (head.end() if head else 0)
        for span in _secrets_after(text[start:position], start, sign):
            yield span
            position = span.end


def _secrets_after(name: str, start: int, sign: re.Match[str]) -> Iterator[Span]:
    text = sign.string
    before = text[max(0, start - 60) : start]
    secrecy = _secrecy_in_context(name, before, sign)
    position = sign.end()
    for _ in range(2):  # the value, and the one that it changes to
        if not secrecy:
            return
        span, position = read_value(name, before, sign, position, secrecy)
        if span:
            yield span
        change = compiled(r"(?:[\w ]{0,20}[)\]])? ?(?:->|=>) | [-=]>").match(text, position)
        if not change or sign["space"] or sign["call"]:
            return
        position = change.end()


def _is_within_a_name(before: str, colon: re.Match[str]) -> bool:
    """The colon of an ARN, a Redis key, a URL's user or an image's tag."""
    return bool(
        compiled(r"(?:[\w*]:|/|image: )$").search(before)
        or compiled(r"[a-z_]{3,20}:\w").match(colon.string, colon.end())
    )


def _secrecy_in_context(name: str, before: str, sign: re.Match[str]) -> Secrecy | None:
    if sign["space"] and "\n" not in sign[0]:  # a form's field has a blank line there
        # `ENV API_TOKEN x` assigns without a sign; "the token expired" does not.
        is_identifier = compiled(r"[^-].*(?:[_.-]\w|[a-z][A-Z]).*|_\w+").fullmatch(name)
        is_identifier = is_identifier or compiled(r"[A-Za-z]:$").search(before)  # Smtp:Password
        is_identifier = is_identifier or compiled(r"[{ ]:$").search(before)  # a keyword
        secrecy = secrecy_of(name) if is_identifier or name in DIRECTIVES else None
        is_sure = secrecy and (secrecy >= Secrecy.SECRET or name.endswith("_Auth"))
        return secrecy if is_sure or name.isupper() else None
    secrecy = secrecy_of(before[-5:] + name if name == "seed" else name)
    if not secrecy or (sign[0] == ":" and _is_within_a_name(before, sign)):
        return None
    if sign["element"] and sign[0][0] in "\"'" and not before[:-1].endswith(("name=", "key=")):
        return None  # the class or id of some HTML
    if name in ("secret", "credentials", "pass") and sign["equals"]:
        is_quoted = sign.string.startswith(("'", '"'), sign.end())
        return Secrecy.PASSWORD if name == "pass" and is_quoted else Secrecy.LIKELY
    if sign[0] == "(" and not compiled(r"(?:^|\.)(?:set|with|Set|With|pass)[^.]*$").search(name):
        return Secrecy.UNLIKELY
    if name == "PASS" and sign["colon"] and sign.string.startswith(("Test", "test"), sign.end()):
        return None  # a test run
    qualifier = compiled(r"[A-Za-z]+[ /]$").search(before[-20:]) if name.isalpha() else None
    if qualifier and not (sign["equals"] and sign[0] == "="):
        # "public key:" holds none and "API key:" does, but "invalid token:" says no more.
        labelled = secrecy_of(qualifier[0] + name)
        if not labelled or labelled is Secrecy.LIKELY:
            return labelled
        is_key = name.lower() == "key" and labelled is Secrecy.SECRET
        return labelled if is_key or parts_of(qualifier[0]) == ["client"] else secrecy
    return secrecy
