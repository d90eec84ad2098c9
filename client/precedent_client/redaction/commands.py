"""Credentials among a command's arguments. A flag is judged only within its own command."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from .arguments import Argument, read_commands, unquoted
from .names import ABOUT, MENTION, Secrecy, parts_of, secrecy_of
from .programs import AFTER_A_USER, OPTIONS, OTHERS, RUNNERS, RUNNING
from .rules import Span, compiled, words
from .values import is_chosen_password, is_secret, is_strong, is_token
from .wording import GRAMMAR, describes

_CANDIDATE = (
    rf"(?<![\w.-])(?:--?[\w.-]{{0,60}}?(?:{MENTION}|value|body|literal)|-u |kv (?:put|patch) "
    rf"|secrets? set |(?:{'|'.join(OPTIONS).lower()})(?:\.exe)?"
    # In prose, a program's name is followed by a word, and by no flag.
    r"(?:[\n\"']| (?:[^a-z]|[a-z]+[^a-z\s,.]|.{0,200}? [-/\\]"
    r"|user|admin|alias|config|connect)))"
)
# A command that holds a credential has a flag, or is one of the few that need none.
_SIGNS = ("-", "/", "\\", "_", "kv ", "user ", "secrets set")
_SWITCHES = words("-- -c -it -ti -i -t -T -d -e -E --rm -lc -exec")
_VALUE_FLAGS = words("--value --body -b --string-value -Value --plaintext")
_STORES = words("secret secrets SecureString kv")
_STORING = (("kv", "put"), ("kv", "patch"), ("secrets", "set"))
_PATH_OR_PROMPT = r"^(?:.*[/\\]s?[bB]in[/\\]|\.[/\\]|\w+=|.*[>$#])|\.exe$"
_NOT_A_PASSWORD = r"""--?[a-z][a-z-]*(?:=.*)?|-\w|[\d.:]+:\d+(?:/\w+)?|[{\[]["'{\\].*|[<>].?|//.*"""


def find_in_commands(text: str, lowered: str) -> Iterator[Span]:
    if not any(sign in lowered for sign in _SIGNS):
        return
    position = 0
    while found := compiled(_CANDIDATE).search(lowered, position):
        start = max(position, text.rfind("\n", position, found.start()) + 1)
        while start > position and text.endswith("\\\n", position, start):
            start = max(position, text.rfind("\n", position, start - 1) + 1)
        commands, end = read_commands(text, start, len(text))
        yield from _in_commands(text, commands, depth=3)
        position = max(end, found.end())


def _in_commands(text: str, commands: list[list[Argument]], depth: int) -> Iterator[Span]:
    for arguments in commands:
        yield from _by_program(arguments)
        yield from _by_flag(arguments)
        yield from _by_subject(arguments)
        for argument in arguments:
            if depth and " " in argument.text:  # ssh host "mysql -px"
                quote = None if argument.is_quoted else compiled("[\"']").search(argument.text)
                start = argument.start + (quote.end() if quote else 0)
                end = argument.start + len(argument.text) - bool(quote)
                yield from _in_commands(text, read_commands(text, start, end)[0], depth - 1)


def _by_program(arguments: list[Argument]) -> Iterator[Span]:
    program, may_run, previous, has_user = "", True, "", False
    for place, argument in enumerate(arguments):
        name = compiled(_PATH_OR_PROMPT).sub("", argument.text[-200:])
        is_flags_value = previous.startswith("-") and not (previous in _SWITCHES or "=" in previous)
        if not is_flags_value or name == "ConvertTo-SecureString":  # which stands in brackets
            if name == "login":
                program = name if place else program
            elif name in GRAMMAR and not argument.is_quoted and program != "db2":  # prose goes on
                program, may_run = "", True
            elif may_run and (name in OPTIONS or name in OTHERS or name in RUNNERS):
                program, may_run = name, name in OPTIONS or name == "ssh"
        may_run = may_run or (program in RUNNERS and name in RUNNING)
        previous = argument.text
        ahead = arguments[place : place + 5]
        if program in OPTIONS and (span := _option(OPTIONS[program], ahead, is_chosen_password)):
            yield span
            program = "" if program == "sshpass" else program  # the rest is the command it runs
        elif (
            has_user and program in ("", "az") and (span := _option(AFTER_A_USER, ahead, is_strong))
        ):
            yield span
        has_user = has_user or previous in ("-u", "-U", "--user", "--username")


def _option(pattern: str, arguments: list[Argument], accept: Callable[[str], bool]) -> Span | None:
    if not compiled(r"[-/\\]|set|add|(?i:user)|\w+_|Conv").match(arguments[0].text):
        return None
    found = compiled(pattern).match("\n".join(argument.text[:4096] for argument in arguments))
    if not found or not found.lastindex:
        return None
    start = found.start(found.lastindex)
    holder = arguments[found.string.count("\n", 0, start)]
    start -= found.string.rfind("\n", 0, start) + 1
    value = unquoted(found[found.lastindex], holder.start + start, holder.is_quoted)
    if not accept(value.text) or compiled(_NOT_A_PASSWORD).fullmatch(value.text):
        return None
    if found.lastindex > 1 and not is_token(value.text):  # a key in the place of the user
        return None
    return Span(value.start, value.start + len(value.text), "password")


def _by_flag(arguments: list[Argument]) -> Iterator[Span]:
    """`--token x`. In S3, a key is a file's name."""
    is_s3 = any(argument.text == "s3api" for argument in arguments[:3])
    for place, (flag, value) in enumerate(pairwise(arguments)):
        is_flag = compiled(r"--?[\w.-]{2,80}").fullmatch(flag.text)
        if not is_flag or (is_s3 and flag.text == "--key"):
            continue
        secrecy = secrecy_of(flag.text)
        if secrecy and not compiled(_NOT_A_PASSWORD).fullmatch(value.text):
            yield from _flagged(
                flag.text, unquoted(*value), secrecy, arguments[place + 2 : place + 3]
            )


def _by_subject(arguments: list[Argument]) -> Iterator[Span]:
    """`--value x` and `vault kv put a=x`, where another argument says that a secret is stored."""
    subject: Secrecy | None = None
    values: list[Argument] = []
    previous, is_storing = "", False
    for argument in arguments:
        text = argument.text
        entry = compiled(r"--value=|(--from-literal=)?([\w.][\w.-]{0,80})=").match(text)
        if previous in _VALUE_FLAGS and not text.startswith("-"):
            values.append(unquoted(*argument))
        elif entry and (not entry[2] or ((entry[1] or is_storing) and not _is_about(entry[2]))):
            values.append(unquoted(text[entry.end() :], argument.start + entry.end()))
        elif not entry and not text.startswith("-"):
            named = Secrecy.POSSIBLE if text in _STORES else secrecy_of(text[-80:])
            subject = max(filter(None, (subject, named)), default=None)
        previous, is_storing = text, is_storing or (previous, text) in _STORING
    for value in values:
        is_plain = "=" not in value.text.rstrip("=") and not value.text.startswith("{")
        if subject and is_plain and is_secret(value.text, subject, stated=not is_storing):
            yield Span(value.start, value.start + len(value.text), subject.kind)


def _is_about(name: str) -> bool:
    return not ABOUT.isdisjoint(parts_of(name)[-1:])


def _flagged(flag: str, value: Argument, secrecy: Secrecy, rest: list[Argument]) -> Iterator[Span]:
    if compiled(r"[a-z]{2,12}=[^=].*|[{\[].*[}\]]").fullmatch(value.text):
        return
    # In "pass the --password flag", the next word is no value.
    prose = r"(?:flag|option|argument|parameter|require|need|take)s?|switch|instead|here|anymore"
    is_prose = (
        value.text in GRAMMAR or compiled(prose).fullmatch(value.text) or describes(value.text)
    )
    is_last = not rest or rest[0].text.startswith("-")
    stated = value.is_quoted or (is_last and len(flag) > 4 and not is_prose)
    if is_secret(value.text, secrecy, stated=stated):
        yield Span(value.start, value.start + len(value.text), secrecy.kind)
