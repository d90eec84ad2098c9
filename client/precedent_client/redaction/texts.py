"""Redacting text: every finder reads its view of it, and what they find is masked."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from . import private_keys, views
from .answers import find_answers
from .assignments import find_assigned
from .calls import find_in_calls
from .commands import find_in_commands
from .documents import find_in_blocks, find_in_records
from .names import MENTION
from .personal import find_personal
from .places import find_placed
from .protocols import find_in_protocols
from .rules import MASK, Span, compiled, lower
from .sentences import find_told
from .shapes import find_shaped
from .statements import find_in_statements
from .tables import find_in_tables
from .values import is_strong, is_token

# Masking one value can change how its neighbour reads, so passes repeat until nothing is found.
_MOST_PASSES = 8
_MOST_ESCAPE_LAYERS = 3
# Short words with ordinary punctuation hold a credential only if a sentence says so.
_SIGNS = r"[^a-z0-9\s.,'!?()-]|\s-|[a-z]\d|\S{16}"
_WORD = r"""[^\s"'`,;:=()\[\]{}<>\\]{8,}"""


class Redacted(NamedTuple):
    text: str
    kinds: tuple[str, ...]


def redact(text: str, personal: Collection[str] = ()) -> Redacted:
    """The text with each credential replaced by `MASK`, and the kinds that were found."""
    kinds: dict[str, None] = {}
    for _ in range(_MOST_PASSES):
        spans = [span for span in _find(text, personal) if text[span.start : span.end] not in MASK]
        if not spans:
            break
        text = masked(text, [*spans, *_repeats(text, spans)], kinds)
    return Redacted(text, tuple(kinds))


def masked(text: str, spans: Iterable[Span], kinds: dict[str, None]) -> str:
    """Overlapping spans become one mask. The sort is stable, so a known shape names the kind."""
    pieces: list[str] = []
    position = 0
    for start, end, kind in sorted(spans, key=lambda span: span.start):
        between = text[position:start]
        is_same_key = kind == private_keys.KIND and not between.replace("\\n", "").strip()
        if not pieces or (between and not is_same_key):
            pieces += [between, MASK]
            kinds[kind] = None
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _repeats(text: str, spans: list[Span]) -> Iterator[Span]:
    """A credential is still one where the text repeats it without its name."""
    kinds = {text[start:end].rstrip("="): kind for start, end, kind in spans}
    known = {value: kind for value, kind in kinds.items() if _is_unique(value)}
    for word in compiled(_WORD).finditer(text) if known else ():
        if kind := known.get(value := word[0].rstrip(".")):
            yield Span(word.start(), word.start() + len(value), kind)


def _is_unique(value: str) -> bool:
    """A weak password may be the name of its user or database too, and that has to stay."""
    return bool(compiled(r"\d").search(value)) and (is_strong(value) or is_token(value))


def _find(text: str, personal: Collection[str]) -> Iterator[Span]:
    view: views.View | None = views.View(text)
    for _ in range(1 + _MOST_ESCAPE_LAYERS):
        if not view:
            return
        view = views.legible(view)
        if personal:
            yield from map(view.original, find_personal(view.text, personal))
        yield from _find_credentials(views.translated(view))
        view = views.unescaped(view)


def _find_credentials(view: views.View) -> Iterator[Span]:
    lowered = lower(view.text)
    is_mentioned = compiled(MENTION).search(lowered)
    if not is_mentioned and not compiled(_SIGNS).search(lowered):
        return
    laid_out = views.untagged(views.unprefixed(view))
    plain = views.unpadded(laid_out)
    text = plain.text
    lowered = lowered if plain is view else lower(text)
    spans = [
        *private_keys.find_private_keys(text),
        *find_shaped(text, lowered),
        *find_placed(text, lowered),
        *find_in_protocols(text, lowered),
        *find_in_calls(text, lowered),
        *find_in_commands(text, lowered),
        *find_told(text, lowered),
        *find_answers(text),
        *find_in_statements(text, lowered),
        *(find_assigned(text, lowered) if is_mentioned else ()),
    ]
    yield from (plain.original(span) for span in spans if not _crosses_a_line(text, span))
    text = laid_out.text
    lowered = lowered if plain is laid_out else lower(text)
    spans = [*find_in_records(text, lowered)]
    if is_mentioned or "SecureString" in text:
        spans += [*find_in_blocks(text), *find_in_tables(text, lowered)]
    yield from map(laid_out.original, spans)


def _crosses_a_line(text: str, span: Span) -> bool:
    """In a string, an escaped line break ends a value. The next layer finds what belongs to it."""
    before = text[max(0, span.start - 2000) : span.start]
    if before.endswith(('"', "'")) or not compiled(r"\\[nt]").search(text, span.start, span.end):
        return False
    return '"' in before.rpartition("\n")[2]
