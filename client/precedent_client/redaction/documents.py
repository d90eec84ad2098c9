"""Reads JSON, YAML and their relatives into records, however little of one was pasted."""

from collections.abc import Iterator

from .names import MENTION, Secrecy, secrecy_of
from .records import Record, folded
from .rules import Span, compiled
from .values import is_secret

_Entry = tuple[Record, str, int, int]
_STRING = r"""(?<![\w\\])(?:"(?>(?:[^"\\\n]|\\.)*)"|'[^'\n]*')"""
_NESTS = r"""(?m)(?:val(?:ue)?|default|new|after|kty)["']?[ \t]{0,60}[:=]|[:=] ?(?:[\[{|>]|$)"""
_TELLING = (
    rf"""(?m)(?:{MENTION}|secure|sensitive|masked|concealed|stringdata|opaque|kty|tls)"""
    r"""[\w./-]{0,80}(?:["',}]| {0,60}(?:[:=#]|\(v1|$))"""
)
_OPENING = r"""\{(?=\s{0,200}(?:["']|\w{1,80} ?[:=]))|\[(?=\s{0,200}["'{])"""
_PIECE = rf"""(?x)(?:(?P<key>{_STRING}|(?<![\w.-])(?>[\w.-]+))\ {{0,60}}(?:=>|[:=])\ {{0,60}})?
    (?:(?P<open>[{{\[])|(?P<value>{_STRING}|(?<![\w.+/-])(?>[\w.+/-]+=*)))
  | (?P<close>[}}\]]) | (?P<cut>\n\n)"""
_LINE = r"""(?mx)^(?P<indent>(?>[ \t]*))(?P<item>-\ {1,8})?
    (?:(?:variable\ |output\ |resource\ "\w{1,80}"\ )?
       (?P<key>"[^"\n]{1,200}"|'[^'\n]{1,200}'|(?>[\w./-]{1,200}))
       [ \t]{0,60}(?::(?=\s|$)|=(?=\s)|(?=\{$))[ \t]*)?(?P<value>[^\n]*)"""
_SCALAR = rf"""(?x)(?P<old>{_STRING}|[^\s](?:(?!\ \#|\ ->\ )[^\n])*?(?=,?$|\ \#|\ ->\ ))
    (?:\ ->\ (?P<new>{_STRING}|\S+))?"""


def find_in_records(text: str, lowered: str) -> Iterator[Span]:
    if not compiled(_NESTS).search(lowered) or not compiled(_TELLING).search(lowered):
        return
    # All is read before anything is judged: `kind` and `name` may come after the value.
    for record, key, start, end in [*_read_braces(text), *_read_indentation(text)]:
        secrecy = record.secrecy_under(key)
        if secrecy and is_secret(text[start:end], secrecy):
            yield Span(start, end, "secret" if secrecy is Secrecy.LIKELY else secrecy.kind)


def _read_braces(text: str) -> Iterator[_Entry]:
    stack: list[Record] = []
    position = 0
    while opening := compiled(_OPENING).search(text, position):
        label = compiled(r"""([\w.-]+)["']? ?[:=] ?$""").search(
            text[max(0, opening.start() - 40) : opening.start()]
        )
        stack.append(Record(label[1] if label else ""))
        position = len(text)
        for piece in compiled(_PIECE).finditer(text, opening.end()):
            key, record = (piece["key"] or "").strip("\"'"), stack[-1]
            if piece["open"]:
                stack.append(Record(key or record.key, record))
            elif piece["close"] or piece["cut"]:  # a paste often stops halfway
                del stack[-1 if piece["close"] else 0 :]
                if not stack:
                    position = piece.end()
                    break
            elif piece["value"][0] in "\"'":
                record.note(key, piece["value"][1:-1])
                yield record, key, piece.start("value") + 1, piece.end("value") - 1
            elif key:
                record.note(key, piece["value"])
                if piece["value"].endswith("=") or text.startswith(("}", ","), piece.end()):
                    yield record, key, *piece.span("value")


def _read_indentation(text: str) -> Iterator[_Entry]:
    stack: list[tuple[int, Record]] = []
    pending: tuple[int, Record, str] | None = None  # a key whose value is on the lines below it
    is_headed = False
    for line in compiled(_LINE).finditer(text):
        key, value = (line["key"] or "").strip("\"'"), line["value"].rstrip()
        depth = len(line["indent"]) + len(line["item"] or "")
        if not key and not value:
            continue
        if pending and depth <= pending[0]:
            pending = None
        while stack and stack[-1][0] > depth:
            stack.pop()
        if not key:
            if pending and not line["item"] and (" " not in value or pending[2] == "value"):
                yield from _scalars(pending[1], pending[2], value, line.start("value"))
            elif pending and value and line["item"]:
                entries = Record(pending[2], pending[1])
                yield from _scalars(entries, "", value, line.start("value"))
            elif not line["indent"] and not value.startswith("@@"):
                stack.clear()
                is_headed = bool(compiled(r"Secret \(v1\)|[/ ]v1\.Secret\.|/Secret ").search(value))
            continue
        if not stack or stack[-1][0] < depth:
            inner = pending and Record(pending[2], pending[1])
            stack.append((depth, inner or Record(is_headed_secret=is_headed)))
        record = stack[-1][1]
        is_item = line["item"] and " = " not in line[0]  # in a plan, a dash marks what goes
        if (is_item and record.facts) or folded(key) in record.facts:  # the next one starts
            record = Record(record.key, record.parent)
            stack[-1] = depth, record
        pending = None
        if compiled(r"[|>][-+]?|[{\[]?|<<-?\w+").fullmatch(value):
            pending = depth, record, key
        else:
            for entry in _scalars(record, key, value, line.start("value")):
                record.note(key, text[entry[2] : entry[3]])
                yield entry


def _scalars(record: Record, key: str, value: str, offset: int) -> Iterator[_Entry]:
    scalar = compiled(_SCALAR).match(value)
    for group in ("old", "new"):
        if scalar and scalar[group] and scalar[group][0] not in "{[":
            quote = scalar[group][0] in "\"'" and len(scalar[group]) > 1
            yield (
                record,
                key,
                offset + scalar.start(group) + quote,
                offset + scalar.end(group) - quote,
            )


def find_in_blocks(text: str) -> Iterator[Span]:
    """The lines of a YAML block or a here-document under a credential's name."""
    if "|" not in text and ">" not in text and "<<" not in text:
        return
    block = r"(?m)^(?P<indent>(?>[ -]*))(?P<key>[\w.-]{1,80})(?:: [|>][-+]?| += <<-?\w+)$"
    for head in compiled(block).finditer(text):
        secrecy, position = secrecy_of(head["key"]), head.end()
        while secrecy and (line := compiled(r"\n( +)([^\n]+)").match(text, position)):
            if len(line[1]) <= len(head["indent"]) or compiled(r"-----|[:=] |[{}]").search(line[2]):
                break
            if not is_secret(line[2], secrecy):
                break
            yield Span(*line.span(2), secrecy.kind)
            position = line.end()
