"""Puts held facts back as they stood before an agent changed them."""

from collections.abc import Sequence

from django.apps import apps
from django.db.models import Q

from memory.facts.queries import facts_of, threads_of
from memory.models import Memory, Revision, RowRevision, State
from memory.store.changes import Change
from memory.store.edit import spread_wording
from memory.store.holds import MEANING, before_hold, was_copy, was_trusted
from memory.store.lifecycle import set_state, set_thread_state
from memory.store.undo import UNDONE, follow_merged_service
from memory.store.verdicts import take_back_verdicts

_PUT_BACK = (*MEANING, "references", "basis", "edited_at", "verified_at", "verified_by")


def put_back(change: Change, held: Sequence[tuple[Memory, list[Revision]]]) -> None:
    """`held` is the facts of one hold, each with its history."""
    added, agents, wordings = [], set(), set()
    for fact, history in held:
        if before := before_hold(history):
            agents |= {each.actor_name for each in history[before.number :]}
            wordings.add(fact.text)
            is_trusted = was_trusted(history, before) or _is_withdrawn_copy(fact, before)
            _take_back_rows(change, fact, before, history[before.number :])
            _restore(change, fact, before, is_trusted=is_trusted)
        else:
            added.append((fact, history[0].actor_name))
    wordings |= {fact.text for fact, author in added if author in agents}
    # Last, when the facts that they replaced no longer lead to them.
    for fact, _ in added:
        is_the_agents = fact.text in wordings or not agents
        fact = facts_of(change.actor).get(pk=fact.pk)
        fact.held_in = None
        if not (is_the_agents and set_state(change.because(UNDONE), [fact], State.DELETED)):
            change.save(fact)


def _is_withdrawn_copy(fact: Memory, before: Revision) -> bool:
    """Not one that was deleted, or that went with its own incident."""
    has_place = fact.thread is not None and fact.thread.state == State.CURRENT
    is_withdrawn = before.state == State.CURRENT and fact.state != State.DELETED
    return has_place and is_withdrawn and was_copy(before)


def _take_back_rows(change: Change, fact: Memory, before: Revision, since: list[Revision]) -> None:
    """A runbook's ties, reuses that came with the change, and verdicts on the agent's wording."""
    about = Q(key__fact_id=str(fact.pk)) | Q(key__fix_id=str(fact.pk))
    own = RowRevision.objects.filter(change_id__in={e.change_id for e in since if e.held_in})
    if reworded := next((each for each in since if each.text != before.text), None):
        take_back_verdicts(change, fact, reworded.at)
    for row in own.filter(about).order_by("-pk"):
        change.save_row(apps.get_model(row.model), row.key, row.before)


def _restore(change: Change, fact: Memory, before: Revision, *, is_trusted: bool) -> None:
    """A fact that was only held along with another gets its words back, and keeps its state."""
    if fact.thread_id and is_trusted and before.state == State.CURRENT:
        thread = threads_of(change.actor).get(pk=fact.thread_id)
        if thread.state in (State.DELETED, State.ARCHIVED):
            set_thread_state(change, thread, State.CURRENT)
    fact = facts_of(change.actor).get(pk=fact.pk)  # Putting another back may have reached it.
    text, fact.held_in = fact.text, None
    for name in _PUT_BACK:
        setattr(fact, name, getattr(before, name))
    follow_merged_service(fact)
    stood = before if is_trusted else fact
    if not set_state(change, [fact], State(stood.state), stood.superseded_by):
        change.save(fact)
    spread_wording(change, fact, text)
