"""Lists of facts, and one fact or incident in full."""

from collections import Counter

from precedent_client import phrases
from precedent_client.display.layout import (
    fact_lines,
    fact_with_id,
    incident_heading,
    joined,
    labelled,
    local_time,
    style_of,
)
from precedent_client.precedents import as_quoted, whole_incident
from precedent_client.server import Json
from precedent_client.terminal import one_line, say

_PARTS = {"root_cause": "cause", "fix": "fix"}
_LINE = 80


def table(facts: list[Json], preview: int, *, explain: bool = False) -> None:
    told = set()
    for stored in facts:
        fact = as_quoted(stored) if len(stored["memory"]) > preview else stored
        incident = fact["incident"]
        score = f"{fact['score']:.2f}{' weak' if fact['weak'] else ''}  " if "score" in fact else ""
        about = joined(
            incident and incident["label"],
            fact["service"],
            ", ".join(fact["topics"]),
            *phrases.standing(fact),
        )
        say((score, "bold"), (f"{local_time(fact['occurred_at'])}  {fact['id']}  ", "dim"), about)
        fact_lines(fact, preview)
        if explain:
            labelled("matched", fact["why"])
        if score and incident and incident["id"] not in told:
            told.add(incident["id"])
            _story(incident, fact, preview)
        say()


def _story(incident: Json, hit: Json, preview: int) -> None:
    for kind, part in _PARTS.items():
        if (quote := incident["summary"][part]) and quote["text"] != hit["memory"]:
            text = f"{one_line(quote['text'], preview)} ({phrases.basis(quote)})"
            labelled(f"its {part}", text, style_of(kind, quote["basis"]))
    warning = incident.get("warning_sign") or "\n".join(
        each["text"] for each in incident.get("warning_signs", ())
    )
    if warning and warning != hit["memory"]:
        labelled("its warning", one_line(warning, preview))


def compact(reply: Json) -> None:
    for fact in reply["results"]:
        say((f"{fact['id']}  {local_time(fact['occurred_at'])[:10]}  ", "dim"), _first_line(fact))


def timeline(facts: list[Json], *, explain: bool) -> None:
    for fact in facts:
        state = effective_state(fact)
        say(
            (local_time(fact["occurred_at"]), "dim"),
            (f"  [{state.upper()}]  ", "green" if state == "current" else "yellow"),
            _first_line(fact),
        )
        say(
            (f"    ID: {joined(fact['id'], fact['incident'] and fact['incident']['label'])}", "dim")
        )
        if incident := fact["incident"]:
            say(("    Incident: ", "dim"), joined(incident["label"], incident["title"]))
            for part in _PARTS.values():
                quote = incident["summary"][part]
                words = f"{one_line(quote['text'], 400)} ({phrases.basis(quote)})" if quote else ""
                say((f"    {part.capitalize()}: ", "dim"), words or "not recorded")
        if fact["topics"]:
            say((f"    Topics: {joined(', '.join(fact['topics']))}", "dim"))
        if explain:
            say((f"    Matched: {joined(fact['why'])}", "dim"))
    if facts:
        say(", ".join(f"{n} {state}" for state, n in Counter(map(effective_state, facts)).items()))


def effective_state(fact: Json) -> str:
    return "contradicted" if fact["disputed"] else str(fact["state"])


def _first_line(fact: Json) -> str:
    # A dead end must not read as advice, however short the line.
    fact = as_quoted(fact)
    is_unsure = fact["basis"] == "inferred" or fact.get("held")
    basis = f" ({phrases.basis(fact)})" if is_unsure else ""
    kind = f"{phrases.kind_name(fact['kind']).capitalize()}{basis}: "
    first, _, rest = fact["memory"].partition("\n")
    line = one_line(f"{first}…" if rest else first, _LINE)
    return line if fact["kind"] == "note" else kind + line


def brief(fact: Json) -> Json:
    """A hit in the shape that `mx memories search --brief` gives."""
    memory = content(fact) | {
        "content": one_line(fact["memory"], 80),
        "eventTime": fact["occurred_at"],
        "effectiveState": effective_state(fact),
    }
    incident = fact["incident"] and fact["incident"]["label"]
    return {
        "memory": memory,
        "incident": incident,
        "score": fact["score"],
        "weak": fact["weak"],
        "matchedVia": fact["why"],
    }


def content(fact: Json) -> Json:
    """A fact in the shape that `mx memories search --content-only` gives."""
    return {
        "id": fact["id"],
        "createdAt": fact["recorded_at"],
        "topics": fact["topics"],
        "kind": fact["kind"],
        "content": fact["memory"],
    }


def fact(fact: Json) -> None:
    say((fact["id"], "bold"))
    fact_lines(fact)
    incident = fact["incident"]
    details = {
        "standing": joined(*phrases.standing(fact), fact["state_reason"]),
        "replaced by": fact["superseded_by"],
        "incident": incident and joined(incident["label"], incident["title"], incident["status"]),
        "conversation": fact["conversation_id"],
        "service": joined(fact["service"], fact["environment"]),
        "topics": ", ".join(fact["topics"]),
        "references": "\n".join(each["url"] or each["value"] for each in fact["references"]),
        "occurred": local_time(fact["occurred_at"]),
        "recorded": joined(
            local_time(fact["recorded_at"]), fact["author"], f"revision {fact['revision']}"
        ),
        "verified": fact["verified_at"]
        and joined(local_time(fact["verified_at"]), fact["verified_by"]),
        "expires": fact["expires_at"] and local_time(fact["expires_at"]),
    }
    for label, value in details.items():
        if value:
            labelled(label, value)


def incident(incident: Json) -> None:
    incident_heading(incident, "" if incident["state"] == "current" else incident["state"])
    for entry in whole_incident(incident, incident["entries"]):
        fact_with_id(entry)
    for nudge in incident["nudges"]:
        say((nudge, "yellow"))


def history(page: Json) -> None:
    for revision in page["results"]:
        about = joined(
            revision["operation"], revision["actor"], revision["reason"], revision["tool_call_id"]
        )
        say((f"{revision['number']}  {local_time(revision['at'])}  ", "bold"), about)
        if revision["number"] == 1:
            labelled(phrases.kind_name(revision["kind"]), revision["memory"])
        for change in revision["changes"]:
            labelled(phrases.kind_name(change["field"]), f"- {change['before']}", "red")
            labelled("", f"+ {change['after']}")
