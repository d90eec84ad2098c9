"""The form of "Save as closeout", and reading it back."""

import json
from collections.abc import Mapping, Sequence

from incidents.extract.slack_markup import storable
from incidents.slack.blocks import MOST_TEXT, Block, paragraphs, plain
from incidents.slack.client import Json
from incidents.slack.closeouts import ARROW, DEAD_ENDS, FOLLOW_UPS, SERVICE, TITLE, Draft, Proposal
from incidents.slack.queries import Place
from memory.models import Kind
from precedent_client.sentences import shorten

CALLBACK = "closeout"
LABELS: dict[str, str] = {
    TITLE: "Title",
    Kind.SYMPTOM: "Symptom",
    Kind.ROOT_CAUSE: "Cause",
    Kind.FIX: "Fix",
    DEAD_ENDS: "Dead ends",
    Kind.WARNING_SIGN: "Warning sign",
    FOLLOW_UPS: "New follow-ups",
    SERVICE: "Service",
}
_PROMPTS: dict[str, str] = {
    Kind.SYMPTOM: "What did you see? Exact error text is the easiest to find again.",
    Kind.ROOT_CAUSE: "What caused it?",
    Kind.FIX: "What ended it?",
    DEAD_ENDS: f"What did not help? One to a line, as in: restarted the pods{ARROW}no change",
    Kind.WARNING_SIGN: "What would show it coming next time?",
    FOLLOW_UPS: "One to a line, as in: Alert on the queue's depth @ana by 2027-03-01",
}
_LONGEST_LINE = {TITLE: 1000, SERVICE: 200}
_MOST_HINT = 600
_INPUT = "text"


def view_of(blocks: Sequence[Block]) -> Json:
    title = plain("Save as closeout")
    return {"type": "modal", "title": title, "close": plain("Close"), "blocks": list(blocks)}


def saying(text: str) -> Json:
    return view_of(paragraphs([text]))


def proposal_view(place: Place, proposal: Proposal, messages: int) -> Json:
    incident = proposal.incident
    where = f"adds to {incident.label}" if incident else "files a new incident"
    count = f"{messages:,} message{'' if messages == 1 else 's'}"
    lines = [f"This {where}, and keeps the thread's {count} with it."]
    lines += [f"Alert: {shorten(text, 300)}" for text in proposal.alert_symptoms[:3]]
    hints = {name: f"The thread suggests: {pick}" for name, pick in proposal.passed_over.items()}
    for name, marks in proposal.draft.picked.items():
        if marks and name != TITLE:
            hints[name] = "Picked from the thread. Saving confirms it, so check it."
    if proposal.reused_fix:
        lines.append(f"Worked again: {shorten(proposal.reused_fix, 400)}")
    return form_view(place, proposal.draft, paragraphs(lines), hints)


def form_view(
    place: Place, draft: Draft, above: Sequence[Block], hints: Mapping[str, str] | None = None
) -> Json:
    inputs = [
        _input(name, draft.values[name], (hints or {}).get(name, ""))
        for name in LABELS
        if name in draft.values
    ]
    state = {"channel": place.channel, "ts": place.ts, "was": draft.was, "picked": draft.picked}
    return view_of([*above, *inputs]) | {
        "callback_id": CALLBACK,
        "submit": plain("Save"),
        "close": plain("Cancel"),
        "private_metadata": json.dumps(state, separators=(",", ":")),
    }


def _input(name: str, value: str, hint: str) -> Block:
    most = _LONGEST_LINE.get(name, MOST_TEXT)
    box: Block = {"type": "plain_text_input", "action_id": _INPUT, "max_length": most}
    box |= {"multiline": name not in _LONGEST_LINE}
    box |= {"initial_value": value[:most]} if value else {}
    box |= {"placeholder": plain(_PROMPTS[name])} if name in _PROMPTS else {}
    block = {"type": "input", "block_id": name, "label": plain(LABELS[name]), "element": box}
    block |= {"hint": plain(shorten(hint, _MOST_HINT))} if hint else {}
    return block | {"optional": name != TITLE}


def read_form(view: Json) -> tuple[Place, Draft]:
    state, boxes = json.loads(view["private_metadata"]), view["state"]["values"]
    values = {name: storable(boxes[name][_INPUT].get("value") or "") for name in boxes}
    draft = Draft(values=values, was=state["was"], picked=state["picked"])
    return Place(state["channel"], state["ts"]), draft


def as_lines(draft: Draft) -> list[str]:
    """What was typed, for when the form is no longer open to show it."""
    return [
        f"{label}: {text}" for name, label in LABELS.items() if (text := draft.values.get(name))
    ]
