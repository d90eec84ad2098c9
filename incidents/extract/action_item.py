"""One action item: its words, apart from the owner, date, status and ticket written beside them."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from typing import get_args

from incidents.extract.action_words import (
    ACTION,
    DUE,
    NOBODY,
    NOTE,
    OWNER,
    STATUS,
    TICKET,
    field_named,
    leading_status,
)
from incidents.extract.dates import DateOrder, find_dates
from memory.text.references import find_references

_LONGEST_OWNER = 100
_LONGEST_ASIDE = 300
_LINK = re.compile(r"\[([^\[\]]{0,200})\]\((https?://[^\s()]{1,2000})\)")
_HANDLE = r"@[^\W\d](?:[\w./-]*\w)?"
_HANDLES = re.compile(rf"(?:cc )?{_HANDLE}(?:(?: ?[,/&+] ?| and | ){_HANDLE})*")
_NAME = re.compile(r"[^\W\d][\w.'’-]*(?: [A-ZÀ-Þ][\w.'’-]*| team){0,2}")
_LABELLED = re.compile(r"([^:：=]{1,24})[:：=](?!//)\s*(.*)", re.DOTALL)
_UNLABELLED = re.compile(
    r"(?i)(due(?: by| on)?|eta|by|bis|owner|assigned to|owned by|tracked in) (.+)"
)
_VAGUE_DATE = re.compile(r"(?i)(?:end of )?(?:[QH][1-4](?:[ /-]?\d{2,4})?|next \w+|eo[wmqy])")
_ITEM_NUMBER = re.compile(r"(?:AI|INC|RB)-\d+")
_PRIORITY = re.compile(r"P[0-4]")
_BRACKETED = re.compile(r"\s*(?:\(([^()]*)\)|\[([^\[\]]*)\])[.,;]?$")
_OPENS_BRACKETED = re.compile(r"(?:\(([^()]*)\)|\[([^\[\]]*)\]):?\s+")
# "Isla: make it refuse". After a component or a kind, as in "Kafka: Raise", a capital follows.
_OPENS_NAMED = re.compile(r"([A-Z][a-z]+(?: [A-Z][a-z]+)?)(?:(: )| to )(?=[a-z])")
_VERB_BEFORE_TO = re.compile(
    r"Move|Switch|Migrate|Upgrade|Update|Convert|Change|Add|Return|Revert|Talk|Speak|Write|Escalate"
    r"|Subscribe|Link|Need|Try|Remember|Plan|Decide|Agree|Continue|Start|Work|Alerts?|Tests?"
)
# As in minutes and in code: "AI(wei): …", "DONE(noor): …", "ACTION: …".
MARKED = re.compile(r"(?:(?:AI|TODO|(DONE))\((@?[\w .-]{1,40})\)|ACTION(?: ITEM)?):\s+")
_TAIL = re.compile(
    r"(?:\s+(?:--?|[–—|·→]|->)\s+|(?<=[.。])\s+|[,;]\s+|\s+(?=@|https?://|[✅✔☑❌🚧]))"
)
_PARTED = re.compile(r";\s+|\s+[|·]\s+")
_STRUCK = re.compile(r"~~(.+?)~~(.*)", re.DOTALL)
# What a component will do, as in "Redis will need more memory".
_BEFALLS = r"(?:need|require|be|get|keep|still|now|no|not|only)\b"
_DOER = re.compile(
    rf"({_HANDLE}|[A-Z][a-z]+(?: [A-Z][a-z]+)?(?= (?:will|is going to) (?!{_BEFALLS})))"
)
_NO_NAME = re.compile(r"We|I|It|This|That|They|These|There|The .*|Our .*")
_BY_DAY = re.compile(r"(?i)\b(?:by|due|before|bis) (?=(.{4,30}))")


@dataclass(frozen=True)
class ActionItem:
    text: str
    owner: str = ""
    # In its author's words; see `due_day`.
    due: str = ""
    # Blank where nothing says.
    status: str = ""
    ticket: str = ""
    notes: tuple[str, ...] = field(default=())

    def told(self, name: str | None, value: str, label: str = "") -> "ActionItem":
        """With one more field. What fits none, or one that is taken, becomes a note."""
        value = " ".join(value.split()).strip(" *")
        if name == STATUS and (found := leading_status(value))[0]:
            return replace(self, status=found[0]).told(None, found[1])
        if NOBODY.fullmatch(value):
            return self
        if name == OWNER and not self.owner and len(value) <= _LONGEST_OWNER:
            return replace(self, owner=re.sub(r"\B@", "", _LINK.sub(r"\1", value)).rstrip("."))
        if name == DUE and not self.due:
            return replace(self, due=value.rstrip("."))
        has_ticket = self.ticket and self.ticket not in self.text
        if name == TICKET and not has_ticket and (ticket := _ticket_in(value)):
            rest = value.replace(ticket, "", 1) if len(find_references(value)) > 2 else ""
            return replace(self, ticket=ticket).told(None, rest)
        is_named = label and not label.lower().startswith("note")
        note = f"{label.strip(' *:')}: {value}" if is_named else value
        return replace(self, notes=(*self.notes, note))

    def as_line(self) -> str:
        """In a form that `read_item` reads back."""
        said = [(OWNER, self.owner), (DUE, self.due), (STATUS, self.status), (TICKET, self.ticket)]
        said += [(NOTE, note) for note in self.notes]
        aside = "; ".join(f"{name}: {_plain(value)}" for name, value in said if value)
        first, gap, rest = self.text.partition("\n")
        return f"{first} ({aside}){gap}{rest}" if aside else self.text


def _plain(value: str) -> str:
    return _LINK.sub(r"\1 \2", value).translate(str.maketrans(";()|·", ",{}//"))


def read_item(line: str, *, names_are_owners: bool = False) -> ActionItem:
    """With `names_are_owners`, a name alone in closing brackets is one. It may be "(Redis)" too."""
    item, words = ActionItem(""), line.replace("**", "").strip()
    item, words = _without_opening(item, words)
    if marked := MARKED.match(words):
        item = replace(item, status="done" if marked[1] else item.status).told(
            OWNER, marked[2] or ""
        )
        words = words[marked.end() :]
    named = _OPENS_NAMED.match(words) if (names_are_owners or marked) and not item.owner else None
    if named and not (field_named(named[1]) or _VERB_BEFORE_TO.fullmatch(named[1].split()[0])):
        item, words = item.told(OWNER, named[1]), words[named.end() if named[2] else 0 :]
    if struck := _STRUCK.fullmatch(words):
        item, words = _struck_out(item, struck[2]), struck[1]
    while (shorter := _without_ending(item, words, names_are_owners)) is not None:
        item, words = shorter
    return _with_what_it_names(replace(item, text=words.strip().rstrip(",;")))


def read_fields(item: ActionItem, words: str, *, lone_name: bool = False) -> ActionItem | None:
    """The item with what an aside such as "@mia, due 1 March" says; None if it says more."""
    if len(words) > _LONGEST_ASIDE and not words.startswith(tuple(f"{n}: " for n in _ALL)):
        return None
    words = words.replace("**", "").strip()
    pieces = _PARTED.split(words) if _PARTED.search(words) else _pieces(words)
    names = []
    for piece in filter(None, (piece.strip() for piece in pieces)):
        if (read := _with_piece(item, piece)) is not None:
            item = read
        elif _NAME.fullmatch(piece):
            names.append(piece)
        else:
            return None
    if names and (item.owner or not (lone_name or len(names) < len(pieces))):
        return None
    return item.told(OWNER, ", ".join(names))


_ALL = (OWNER, DUE, STATUS, TICKET, NOTE)


def _pieces(words: str) -> list[str]:
    """Parted at commas and full stops, but not within a date or a labelled value."""
    pieces: list[str] = []
    for piece in re.split(r"(?:,|(?<=\w\w)\.| [-–—])\s+(?!\d{4}\b(?![-/.]))", words):
        follows_label = pieces and _LABELLED.fullmatch(pieces[-1])
        if follows_label and (piece[:1] == "@" or _with_piece(ActionItem(""), piece) is None):
            pieces[-1] += f", {piece}"
        else:
            pieces.append(piece)
    return pieces


def _with_piece(item: ActionItem, piece: str) -> ActionItem | None:
    bare = piece.rstrip(".")
    if (labelled := _LABELLED.fullmatch(piece)) and (name := field_named(labelled[1])):
        return None if name == ACTION else item.told(name, labelled[2], labelled[1])
    status, rest = leading_status(bare)
    if status and (not rest or _is_day(rest)):
        return item.told(STATUS, bare)
    if (unlabelled := _UNLABELLED.fullmatch(bare)) and (name := field_named(unlabelled[1])):
        fits = {DUE: _is_day, TICKET: _is_ticket}.get(name, _NAME.fullmatch)
        return item.told(name, unlabelled[2]) if fits(unlabelled[2].lstrip("@")) else None
    if _HANDLES.fullmatch(bare):
        return item.told(OWNER, bare)
    if _is_day(bare):
        return item.told(DUE, bare)
    if _is_ticket(bare):
        return item.told(TICKET, bare)
    if _PRIORITY.fullmatch(bare):
        return item.told(NOTE, bare)
    return item if NOBODY.fullmatch(bare) and any(map(str.isalpha, bare)) else None


def _is_day(words: str) -> bool:
    mentions = find_dates(words) if len(words) < 40 else []
    is_whole = bool(mentions) and len(mentions[0].text) >= len(words) - 4
    return is_whole or bool(_VAGUE_DATE.fullmatch(words))


def _is_ticket(words: str) -> bool:
    rest = re.sub(r"<?https?://\S+", "", _LINK.sub("", words)).strip()
    return bool(_ticket_in(words)) and rest in ("", _ticket_in(rest))


def _ticket_in(words: str) -> str:
    """Its address if that is given, or else its key."""
    found = [each.value for each in find_references(words) if each.type != "commit"]
    number = re.fullmatch(r"#\d{1,7}|[A-Za-z]{1,10}[-/#]\d{1,12}|[A-Z]{1,5}\d{4,9}", words.strip())
    return next((v for v in found if "://" in v), number[0] if number else next(iter(found), ""))


def _without_opening(item: ActionItem, words: str) -> tuple[ActionItem, str]:
    while True:
        status, rest = leading_status(words)
        opening = words.removesuffix(rest)
        # "Open a ticket" and "Complete the move" open with a verb.
        if status and rest and (not opening[0].isalpha() or opening.rstrip().endswith(":")):
            item, words = replace(item, status=status), rest
        elif (found := _OPENS_BRACKETED.match(words)) and (
            read := read_fields(item, found[1] or found[2] or "-")
        ):
            item, words = read, words[found.end() :]
        elif (link := _LINK.match(words)) and _is_ticket(link[1]) and words[link.end() :].strip():
            item, words = item.told(TICKET, link[2]), words[link.end() :].lstrip(" :-–—")
        else:
            return item, words


def _struck_out(item: ActionItem, after: str) -> ActionItem:
    """Struck out, it is done, unless its box is empty or the words after it say otherwise."""
    item = replace(item, status="dropped" if item.status == "open" else item.status or "done")
    words = "… " + after.strip(" -–—:")
    while (shorter := _without_ending(item, words, False)) is not None:
        item, words = shorter
    words = words.lstrip("… ").strip("()")
    return item.told(STATUS if leading_status(words)[0] else None, words)


def _without_ending(item: ActionItem, words: str, lone_name: bool) -> tuple[ActionItem, str] | None:
    # A link's brackets are no aside's.
    masked = _LINK.sub(lambda link: "_" * len(link[0]), words)
    if (found := _BRACKETED.search(masked, max(len(masked) - 4000, 1))) and found.start() > 0:
        aside = words[slice(*found.span(1 if found[1] is not None else 2))]
        is_apart = words[found.start()].isspace()
        if is_apart and aside and (read := read_fields(item, aside, lone_name=lone_name)):
            return read, words[: found.start()]
    for gap in _TAIL.finditer(masked, max(len(masked) - _LONGEST_ASIDE, 1)):
        before, tail = words[: gap.start()], words[gap.end() :]
        # "Ask @mia" and "see https://…" need their last word.
        is_glued = not gap[0].strip() and (len(before.split()) < 3 or _ends_open(before))
        is_inside = before.count("(") > before.count(")") or before.count("`") % 2
        is_plain = _with_piece(item, _pieces(tail)[0]) is not None
        is_dash = bool(gap[0].strip(" ,;"))
        if not (is_glued or is_inside) and (is_plain or is_dash) and tail:
            read = read_fields(item, tail, lone_name=lone_name and is_dash)
            if read is not None:
                return read, before
    return None


def _ends_open(words: str) -> bool:
    return bool(re.search(r"(?i)\b(?:to|with|from|by|at|in|on|for|see|and|ask)$", words[-10:]))


def _with_what_it_names(item: ActionItem) -> ActionItem:
    """What stands within the sentence stays there too."""
    text = item.text
    if not item.owner and (doer := _DOER.match(text)) and not _NO_NAME.fullmatch(doer[1]):
        item = item.told(OWNER, doer[1])
    days = (find_dates(found[1]) for found in _BY_DAY.finditer(text[:2000]))
    if not item.due and (
        day := next((each[0] for each in days if each and not each[0].start), None)
    ):
        item = item.told(DUE, day.text)
    tickets = (each.value for each in find_references(text) if each.type == "ticket")
    tickets = (each for each in tickets if not _ITEM_NUMBER.fullmatch(each))
    if not item.ticket and (ticket := min(tickets, key=lambda v: "://" not in v, default="")):
        item = replace(item, ticket=ticket)
    return item


def due_day(words: str, since: date) -> date | None:
    """The day meant by someone who wrote after `since`; None where that cannot be told."""
    for mention in find_dates(words)[:1]:
        years = (since.year, since.year + 1)
        by_order = [
            [day for year in years if (day := mention.on(year, order))]
            for order in get_args(DateOrder)
        ]
        days = {next((day for day in each if day >= since), each[0]) for each in by_order if each}
        later = {day for day in days if day >= since} or days
        return later.pop() if len(later) == 1 else None
    return None
