"""Entries in a few words: an incident's dead ends, its warnings, and the one that matched."""

from uuid import UUID

from foundation.schema import Reply
from incidents.extract.inference import letters_of
from incidents.recall.fit import Fit
from incidents.record.replies import CAUSE_AND_FIX, Presenter
from memory.facts.replies import Held
from memory.models import Basis, Kind, Memory
from memory.search.ranking.reasons import excerpt
from memory.search.results import FactHit
from memory.text.labels import GAP
from memory.text.normalise import exact_form


class Excerpt(Reply):
    id: UUID
    kind: Kind
    text: str
    evidence: str
    basis: Basis
    disputed: bool
    held: Held = False


def excerpt_of(fact: Memory, presenter: Presenter, text: str = "") -> Excerpt:
    is_dismissed = fact.kind in CAUSE_AND_FIX and presenter.is_dismissed(fact)
    return Excerpt(
        id=fact.pk,
        kind=Kind.NOTE if is_dismissed else Kind(fact.kind),
        text=text or fact.text,
        evidence=fact.evidence,
        basis=Basis(fact.basis),
        disputed=fact.pk in presenter.disputes,
        held=fact.held_in is not None,
    )


def dead_ends_of(incident_id: UUID, presenter: Presenter) -> list[Excerpt]:
    """First the earlier fixes that failed here, since another match may well offer them."""
    entries = (fact for fact in presenter.in_force(incident_id) if fact.kind == Kind.RULED_OUT)
    own = {exact_form(fact.text): excerpt_of(fact, presenter) for fact in entries}
    as_dead_end = {"kind": Kind.RULED_OUT, "evidence": "it was tried here and failed"}
    failed = [
        own.pop(wording)
        if (wording := exact_form(fix.text)) in own
        else excerpt_of(fix, presenter).model_copy(update=as_dead_end)
        for fix in presenter.failed_fixes(incident_id)
    ]
    return [*failed, *own.values()]


def matched_in(fit: Fit, title: str, presenter: Presenter, passage: str) -> Excerpt | None:
    """The entry that matched, unless the summary says it all. `passage` is the thread's best."""
    quotes = [quote for _, quote in fit.summary if quote]
    shown = [letters_of(text) for text in (title, *(quote.text for quote in quotes))]
    for hit in fit.hits:
        words = words_that_matched(hit, passage)
        if all(any(letters_of(piece) in each for each in shown) for piece in words.split(GAP)):
            continue
        found = excerpt_of(hit.fact, presenter, words)
        # The rest of a long cause or fix is diagnosis and the like, and no second answer.
        if found.kind in CAUSE_AND_FIX and words != hit.fact.text:
            found.kind = Kind.NOTE
        return found
    return None


def words_that_matched(hit: FactHit, passage: str = "") -> str:
    words = excerpt(hit.fact.text, hit.words)
    if words == hit.fact.text or not passage:
        return words
    return passage if letters_of(passage) in letters_of(hit.fact.text) else words
