"""Where the value after a name and its sign ends, and how plainly it is assigned."""

import re

from .names import Secrecy, parts_of
from .rules import Span, compiled
from .values import is_literal, is_secret
from .wording import GRAMMAR, STATES, describes, is_wordy

_QUOTED = r"""(?x)
    (?:\[\ ?|\*\*|<<|0x[0-9a-f]{4,16}[ ]
      |(?:\[\]byte|Some|SecretStr|Secret|String::from|new\ String|sensitive
        |(?i:b?crypt|md5|sha[12]?|make_password|Hash::make))\()?
    [bfruNL@]?(?P<quote>"{3}|["'`])
    (?P<value>(?>(?:(?!(?P=quote))(?:\\.|[^\n])|''(?=\w)){0,8192}))(?P=quote)"""
_BRACED = r"\{(?P<value>(?>(?:[^}\n]|\}\}){1,256}))\}(?=;|[\"']|$|\s)"
# An unquoted value ends at a space, a quote, markup, or the separator before the next assignment.
_VALUE_END = (
    r"""(?:&(?:[A-Za-z][A-Za-z_.-]{2,40}\d?|[a-z]{1,2})="""
    r"""|[;,](?:[A-Za-z][a-z_.]{2}[\w.-]{0,40}|[A-Z_]{3}[A-Z_\d]{0,40}|[a-z]{2})"""
    r"""(?: \w{1,20})?[=:])"""
    r"""|\\[nr"]|</|\]\]>|\]\(|%26"""
)
_EASTERN = r"\u3000-\u9fff\uac00-\ud7af\uff00-\uffef"
_CHARACTER = rf"""(?:(?!{_VALUE_END})[^\s"'`{_EASTERN}]|(?<=[^\s=:,(\[])["'`](?=[^\W_]))"""
DIRECTIVES = ("requirepass", "masterauth", "rootpw", "bindpw", "PSK", "psksecret")
_SETS_A_VARIABLE = r"\b(?:ENV|[Ss]et[Ee]nv|setx|set -[gxU]{1,3}|[a-z]{1,8}gi_param) $"
_JUDGED = 256  # characters; reading further before the verdict would make time quadratic


def read_value(
    name: str, before: str, sign: re.Match[str], position: int, secrecy: Secrecy
) -> tuple[Span | None, int]:
    """The secret, if the value at this position is one, and where the value ends."""
    text = sign.string
    quoted = compiled(_QUOTED).match(text, position)
    if not quoted and sign[0] == "=" and before.rstrip().endswith(";"):  # ODBC
        quoted = compiled(_BRACED).match(text, position)
    if quoted:
        (start, end), after = quoted.span("value"), quoted.end()
        if compiled(r"\s|[+,.)\]};]+[\s\\]|[+,.][\w$.]+[+,.]$|\)\.?[a-z]*[()]").match(
            quoted["value"]
        ):
            return None, after  # between two strings: log("password: " + value + "!")
        stated = _is_stated_in_quotes(before, sign, quoted)
    else:
        start, end = _bare_value(text, position, _JUDGED)
        after = end = _end_of_phrase(name, before, sign, start, end, secrecy)
        stated = _is_stated_bare(name, before, sign, start, end)
        if compiled(r"[a-z_]{2,30}=[^=]").match(text, start) and not sign["equals"]:
            return None, after
    value = text[start:end]
    is_command = sign[0] == "=" and text.startswith("`", position) and " " in value
    if is_command or _is_pointer(name, value) or not is_secret(value, secrecy, stated=stated):
        return None, after
    if not quoted and end - start > _JUDGED - 8:
        after = end = max(end, _bare_value(text, start, None)[1])
    return Span(start, end, secrecy.kind), after


def _is_pointer(name: str, value: str) -> bool:
    """The field of a Kubernetes Secret, the id of a public key, or another assignment."""
    if name == "secretKey":
        return is_wordy(value)
    if name.lower().endswith("signingkey"):
        return bool(compiled(r"(?:0x)?[0-9A-F]+").fullmatch(value))
    return bool(compiled(r"[A-Z][A-Z_]{3,40}=[^=]").match(value))


def _is_stated_in_quotes(before: str, sign: re.Match[str], quoted: re.Match[str]) -> bool:
    text = sign.string
    if sign["call"]:
        is_last = text.startswith((")", " )"), quoted.end())
        is_default = is_last and compiled(r"\w\( ?[\"']$").search(before)
        return sign[0] == "(" or bool(
            is_default and not compiled(r"\w+_\w+").fullmatch(quoted["value"])
        )
    if sign["space"]:
        return not sign[0].strip() and (before.endswith(":") or _ends_line(text, quoted.end()))
    return not sign["loose"]


def _bare_value(text: str, start: int, most: int | None) -> tuple[int, int]:
    eastern = rf"[{_EASTERN}]{{1,20}}(?=[\d!#@])"
    pattern = rf"""["'`]?((?>(?:{eastern})?{_CHARACTER}{{0,{most or ""}}}))"""
    run = compiled(pattern).match(text, start)
    assert run  # the pattern matches the empty string
    value = run[1].rstrip(".,;:")
    while value.endswith((")", "}", "]")) and not any(opener in value for opener in "({["):
        value = value.rstrip(")}].,;")
    return run.start(1), run.start(1) + len(value)


def _end_of_phrase(
    name: str, before: str, sign: re.Match[str], start: int, end: int, secrecy: Secrecy
) -> int:
    """A value runs on past a space where something else marks its end."""
    text = sign.string
    if text.startswith(("<", "(", "[", "{{"), start):  # a note in brackets
        note = compiled(r"<[^<>\n]{1,200}>|[(\[][\w ,.:'-]{1,80}[)\]]|\{\{").match(text, start)
        return max(end, note.end()) if note and " " in note[0] else end
    if secrecy < Secrecy.SECRET or not text.startswith(" ", end) or sign["space"]:
        return end
    if sign["element"] or sign[0].endswith(("<value>", "<string>")):
        rest = compiled(r"[^<\n\]]{0,200}[^<\s\]]").match(text, end)
        return rest.end() if rest else end
    if not text[start:end].isalpha():
        return end
    if sign[0] == "=" and before.endswith(('"', "'", ";")):
        rest = compiled(rf"(?: [^\s\"';=-][^\s\"';=]{{0,30}}){{1,11}}(?={before[-1]})").match(
            text, end
        )
        return rest.end() if rest and is_literal(text[start : rest.end()]) else end
    rest = compiled(r"(?m)(?: [^\W_]{1,14}){2,23}!?(?= ?$)").match(text, end)
    if not rest or not _starts_line(before) or not is_literal(text[start : rest.end()]):
        return end
    said = text[start : rest.end()].split()
    is_picked = (
        GRAMMAR.isdisjoint(said)
        and len({word.islower() for word in said}) == 1
        and not describes(said[0])
    )
    is_terse = len(said) < 4 or name == "Password" or len(STATES.intersection(said)) > 1
    is_remark = not is_picked or (is_terse and not sign["equals"])
    return end if is_remark and not (sign["equals"] and "phrase" in name.lower()) else rest.end()


def _is_stated_bare(name: str, before: str, sign: re.Match[str], start: int, end: int) -> bool:
    """Whether even an ordinary word is the value, unlike in "Forgot password: mail is late"."""
    text, value = sign.string, sign.string[start:end]
    if sign["pair"] or sign["element"]:
        return True
    if sign["loose"] or sign["call"]:
        return False
    if sign["equals"]:
        is_spaced = sign[0].startswith((" ", "] =>"))
        is_argument = before.endswith(("(", ", ")) or name.lower() == value
        is_passed = is_argument and text.startswith((",", ")"), end)
        is_variable = value.lower() in parts_of(name) or "_" in value or not value.islower()
        is_variable = is_variable or name.startswith(("self.", "this.")) or before.endswith(", ")
        is_code = is_passed or (is_spaced and (is_variable or text.startswith((";", " "), end)))
        return not is_code and (is_spaced or not sign[0].endswith(" "))
    if sign["space"] and compiled(_SETS_A_VARIABLE).search(before):
        return _ends_line(text, end) and not describes(value)
    if describes(value) or text.startswith((";", ",\n"), end):
        return False
    if sign["space"]:
        is_directive = name in DIRECTIVES or name.lower().endswith(("_pass", "_passwd"))
        return is_directive and _starts_line(before) and _ends_line(text, end)
    if compiled(r"(?i)\b(?:user(?:name)?|login): \S+\s+$").search(before):
        return True
    if value.isalpha() and len(parts := parts_of(value)) > 2 and not GRAMMAR.isdisjoint(parts):
        return False  # SignatureDoesNotMatch
    is_label = name.istitle() and compiled(r"[A-Za-z]+-[a-z]+").fullmatch(value)
    is_token = name.lower().endswith(("token", "key", "secret")) and not before.endswith(" ")
    if is_label or (is_token and len(value) < 11 and not name.isupper()):
        return False  # nobody picks a short word for a token, so it is what became of one
    owner = r"(?i)(?:^|\n)[ *-]*(?:db|database|admin|root|wifi|vpn|ssh|s?ftp|smtp|temp|new) $"
    is_setting = _starts_line(before) or not name.isalpha() or bool(compiled(owner).search(before))
    return is_setting and _ends_line(text, end) and (value.isascii() or before.endswith(" "))


def _starts_line(before: str) -> bool:
    return bool(compiled(r"(?:^|\n|[{,]|\bexport)[ *-]*$").search(before))


def _ends_line(text: str, end: int) -> bool:
    return bool(compiled(r";? ?(?:$|\n|#|\}|, \w{1,40}:)").match(text, end))
