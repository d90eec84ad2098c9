"""A recall as a Slack message: the verdict, then each precedent and runbook with its buttons."""

from collections.abc import Iterator

from accounts.actor import Actor
from accounts.gate.pages import page_address
from incidents.notifications.messages import Section, open_section, runbook_section
from incidents.recall.cards import Card, cards_for
from incidents.recall.recommendation import Advice, Recommendation
from incidents.recall.replies import IncidentHit, MemoryHit, RecallReply
from incidents.record.summary import Quote, within_limit
from incidents.slack.blocks import Block, Post, actions, context, post_of, section
from incidents.slack.buttons import save_button, verdict_buttons
from memory.facts.replies import FactOut
from memory.models import Basis, Kind
from precedent_client.sentences import shorten

MOST_PRECEDENTS = 3
_MOST_DEAD_ENDS = 3
_MOST_LINE = 200


def answer(actor: Actor, reply: RecallReply, *, about: str = "", can_save: bool = False) -> Post:
    """`about` is a line that says what was searched for, where Slack does not show that."""
    cards = [card for card in cards_for(reply) if not card.hit.weak][:MOST_PRECEDENTS]
    heading, advice = _verdict(reply, cards)
    lines = [*([shorten(about, _MOST_LINE)] if about else []), advice]
    whole = f"{page_address(actor, 'recall')}?recall={reply.recall_id}"
    blocks = section(Section(heading, whole, lines))
    found = [[*section(_precedent(actor, card)), *_buttons(card, reply)] for card in cards]
    for each in (*found[:1], *_advice(actor, reply), *found[1:]):
        blocks += each
    for part in _service_notes(actor, reply):
        blocks += section(part)
    last = [context(f"Results may be incomplete. {part}") for part in reply.degraded]
    return post_of(heading, blocks, [*last, *([actions(save_button())] if can_save else [])])


def _advice(actor: Actor, reply: RecallReply) -> Iterator[list[Block]]:
    for match in reply.runbooks:
        buttons = actions(*verdict_buttons(match.id, None, reply.recall_id))
        yield [*section(runbook_section(match)), buttons]
    if reply.briefing:
        yield from map(section, open_section(actor, reply.briefing.open_follow_ups))


def _service_notes(actor: Actor, reply: RecallReply) -> Iterator[Section]:
    for note in reply.service_notes[:2]:
        heading = f"About {note.service}" if note.service else "Worth knowing"
        line = f"{_label(note.kind)}: {shorten(note.memory, 2 * _MOST_LINE)}"
        yield Section(heading, page_address(actor, "fact", note.id), [line])


def _verdict(reply: RecallReply, cards: list[Card]) -> tuple[str, str]:
    if reply.runbooks and not cards:
        return "No precedent, but there is a runbook", "Check that it describes what you see."
    if not cards or reply.recommendation == Recommendation.NO_MATCH:
        return "No precedent", "Nothing on record is close to this. Try the exact error text."
    if reply.recommendation == Recommendation.REVIEW_SUGGESTIONS:
        return "Possibly", "Compare these with what you see before you act on them."
    if reply.advice == Advice.APPLY_DIRECTLY:
        standing = "is verified and has worked more than once."
    elif reply.known_fix and reply.known_fix.verified_at:
        standing = "has little track record, so ask a teammate first."
    else:
        standing = "is not verified, so ask a teammate first."
    return "Yes, and there is a fix that worked", f"The first fix below {standing}"


def _precedent(actor: Actor, card: Card) -> Section:
    hit = card.hit
    if isinstance(hit, MemoryHit):
        basis = hit.quote.basis if hit.quote else Basis(hit.basis)
        quote = Quote(text=within_limit(hit.memory), basis=basis, memory_ids=[hit.id])
        line = _quoted(_label(hit.kind), card.fix_quote or quote, hit)
        heading = f"On record since {hit.occurred_at:%Y-%m-%d}"
        return Section(heading, page_address(actor, "fact", hit.id), [line])
    fix, cause = hit.summary.fix, hit.summary.cause
    signs = [fact.memory for fact in hit.entries if fact.kind == Kind.WARNING_SIGN]
    lines = [
        _quoted("Fix", fix, card.fix) if fix else "No fix is on record.",
        *([_quoted("Cause", cause, card.cause)] if cause else []),
        *_dead_ends(hit),
        *(f"Warning sign: {shorten(sign, _MOST_LINE)}" for sign in signs[:1]),
    ]
    status = "" if hit.status == "resolved" else f", {hit.status}"
    heading = f"{hit.label} {shorten(hit.title, 150)} ({hit.occurred_at:%Y-%m-%d}{status})"
    return Section(heading, page_address(actor, "incident", hit.number), lines)


def _quoted(label: str, quote: Quote, fact: FactOut | None) -> str:
    standing = ["inferred by a model" if quote.standing == Basis.INFERRED else quote.standing]
    if fact and fact.kind == Kind.FIX:
        standing += [f"worked {fact.worked_count} times"] if fact.worked_count > 1 else []
        standing += [f"failed in {fact.failed_count}"] if fact.failed_count else []
    standing += ["disputed"] if fact and fact.disputed else []
    return f"{label} ({', '.join(standing)}): {quote.text}"


def _dead_ends(hit: IncidentHit) -> list[str]:
    """First the earlier fixes that failed here, since another precedent may well offer them."""
    why = {fix.memory: "it was tried here and failed" for fix in hit.failed_fixes}
    ruled_out = [fact for fact in hit.entries if fact.kind == Kind.RULED_OUT]
    why |= {fact.memory: fact.evidence for fact in ruled_out if fact.memory not in why}
    guessed = {fact.memory for fact in ruled_out if fact.basis == Basis.INFERRED}
    lines = [
        f"Dead end{' (inferred)' if text in guessed else ''}: "
        + shorten(f"{text} ({evidence})" if evidence else text, _MOST_LINE)
        for text, evidence in why.items()
    ]
    more = len(lines) - _MOST_DEAD_ENDS
    return [*lines[:_MOST_DEAD_ENDS], *([f"And {more} more on its page."] if more > 0 else [])]


def _buttons(card: Card, reply: RecallReply) -> list[Block]:
    if card.subject is None:
        return []
    fix = card.fix if card.is_incident else card.subject
    fix_id = fix.id if fix and fix.kind == Kind.FIX else None
    return [actions(*verdict_buttons(card.subject.id, fix_id, reply.recall_id))]


def _label(kind: str) -> str:
    names: dict[str, str] = {Kind.RULED_OUT: "Dead end", Kind.ROOT_CAUSE: "Cause"}
    return names.get(kind) or kind.replace("_", " ").capitalize()
