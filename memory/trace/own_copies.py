"""What is a fact's own: its earlier forms, its copies, and its place in a filed text."""

import re
from collections.abc import Collection, Iterable

from django.db.models import Q

from accounts.actor import Actor
from memory.facts.queries import facts_of
from memory.models import Basis, Decision, Finding, Kind, Memory, Reuse, Revision
from memory.text.eraser import PURGED, Eraser, merged, replaced
from memory.text.folded import Span, roughly_folded
from memory.text.labels import GAP
from memory.text.normalise import exact_form, normalise
from memory.text.titles import is_title_of

# Of the longer one's words, for a replaced fact to count as the same statement reworded.
_LEAST_SHARED = 0.5


def wordings_of(history: Iterable[Revision | Memory]) -> set[str]:
    wordings = set()
    for old in history:
        wordings |= {old.text, old.evidence}
        if old.basis != Basis.STATED and GAP in old.text:
            # A quote's pieces stand apart in its source.
            wordings |= {piece for piece in old.text.split(GAP) if piece.strip()}
    return wordings - {"", PURGED}


def with_own_forms(actor: Actor, fact: Memory) -> list[Memory]:
    """The fact first; then those that it replaced as the same statement, and the copies of all."""
    own = [fact]
    for each in own:
        texts = set(each.revisions.values_list("text", flat=True)) - {PURGED}
        replaced_by_it = facts_of(actor).filter(superseded_by=each, purged=False)
        # No lead has accepted that a held fact replaces anything.
        forms = [
            old for old in replaced_by_it if not each.held_in and _is_form_of(old, each, texts)
        ]
        own += [new for new in {*forms, *_copies(actor, each, texts)} if new not in own]
    return own


def _is_form_of(old: Memory, fact: Memory, texts: set[str]) -> bool:
    decided = Finding.objects.filter(
        Q(first=old) | Q(second=old), decision__survivor=fact, decision__undone_at=None
    )
    if decided.exists():
        # What lost a contradiction said something else.
        agreed = Q(type=Finding.Type.DUPLICATE) | Q(decision__action=Decision.Action.MERGE)
        return decided.filter(agreed).exists()
    before = _words(old.text)
    return any(
        len(before & after) >= _LEAST_SHARED * max(len(before), len(after), 1)
        for after in map(_words, texts)
    )


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", roughly_folded(text)))


def _copies(actor: Actor, fix: Memory, texts: set[str]) -> list[Memory]:
    """Where it was tried again in its own words, whether or not it worked."""
    reuses, forms = Reuse.objects.filter(fix=fix), set(map(exact_form, texts))
    beside = Q(thread__in=reuses.values("thread")) | Q(thread__in=fix.worked_in)
    tried = Q(pk__in=reuses.values("entry")) | (beside & Q(kind=Kind.FIX))
    near = facts_of(actor).filter(tried, purged=False)
    return [fact for fact in near if exact_form(fact.text) in forms]


def is_taken_from(title: str, wordings: Iterable[str]) -> bool:
    opening = normalise(title).removesuffix("…")
    is_cut = bool(opening) and title.endswith("…")
    return any(
        is_title_of(title, wording) or (is_cut and normalise(wording).startswith(opening))
        for wording in wordings
    )


def without(wordings: Collection[str], others: Collection[str], text: str) -> str:
    """A source less a fact's wordings, except where they are part of what `others` say."""
    spans = []
    for wording in wordings:
        whole = _standing_alone(wording, others, text, whole=True)
        # Prose is gathered from all over its source.
        lines = () if whole else set(wording.splitlines()) - {wording}
        spans += whole
        spans += [span for line in lines for span in _standing_alone(line, others, text)]
    return replaced(text, merged(spans), PURGED)


def _standing_alone(
    words: str, others: Collection[str], text: str, *, whole: bool = False
) -> list[Span]:
    own = Eraser([words], loose=True)
    if not (spans := own.spans(text)):
        return []
    covers: list[Span] = []
    for other in (other for other in others if own.spans(other)):
        found = Eraser([other], loose=True).spans(text)
        covers += found or Eraser(other.splitlines(), loose=True).spans(text)
    if whole:  # Of two facts that say just the same, either may be the one that stands there.
        covers = [cover for cover in covers if cover not in spans]
    return [(a, b) for a, b in spans if not any(start <= a and b <= end for start, end in covers)]
