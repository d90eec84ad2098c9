"""A reply in either view as facts to show, each incident's summary first, for people and agents."""

from collections.abc import Iterable

from precedent_client import phrases
from precedent_client.server import Json

_PARTS = {"fix": "fix", "root_cause": "cause", "symptom": "symptom"}
# What words from a summary or a brief reply have of a fact's fields, unless they say otherwise.
_PLAIN: Json = {
    "state": "current",
    "evidence": "",
    "disputed": False,
    "disputes": [],
    "verified_at": None,
    "worked_count": 0,
    "failed_count": 0,
}


def as_quoted(fact: Json) -> Json:
    """A long cause or fix appears as its quote."""
    quote = fact.get("quote")
    return fact | {"memory": quote["text"], "basis": quote["basis"]} if quote else fact


def summary_facts(
    incident: Json, stored: Iterable[Json] = (), *, symptom: bool = False
) -> list[Json]:
    """Its fix and cause, each with the standing of the stored fact that it quotes."""
    by_place = {(fact["id"], fact["kind"]): fact for fact in stored}
    facts = []
    for kind, part in _PARTS.items():
        if (quote := incident["summary"][part]) and (symptom or kind != "symptom"):
            own = [by_place[pk, kind] for pk in quote["memory_ids"] if (pk, kind) in by_place]
            plain = _PLAIN | {"id": quote["memory_ids"][0], "kind": kind, "held": quote.get("held")}
            fact = max(own, key=lambda each: each["disputed"], default=plain)
            facts.append(fact | {"memory": quote["text"], "basis": quote["basis"]})
    return facts


def beyond_summary(incident: Json, facts: Iterable[Json]) -> list[Json]:
    quotes = {kind: incident["summary"][_PARTS[kind]] for kind in ("fix", "root_cause")}
    told = {(pk, kind) for kind, quote in quotes.items() if quote for pk in quote["memory_ids"]}
    return [fact for fact in facts if (fact["id"], fact["kind"]) not in told]


def whole_incident(incident: Json, entries: list[Json]) -> list[Json]:
    """The summary, and then every entry that it does not repeat in full."""
    dismissed = set(incident["dismissed_ids"])
    as_note = {"kind": "note", "worked_count": 0}
    facts = [entry | as_note if entry["id"] in dismissed else entry for entry in entries]
    facts += phrases.tried_fixes(incident)
    summary = summary_facts(incident, facts)
    told = {(fact["kind"], fact["memory"]) for fact in summary}
    rest = [fact for fact in facts if (fact["kind"], fact["memory"]) not in told]
    return [*summary, *phrases.by_usefulness(rest)]


def precedents(reply: Json) -> list[tuple[Json | None, list[Json]]]:
    """A recall's good matches, that of the known fix first; then facts of no listed incident."""
    close = [incident for incident in reply["incidents"] if not incident["weak"]]
    known = reply["known_fix"] and reply["known_fix"]["id"]
    close.sort(key=lambda each: known not in (each["summary"]["fix"] or {}).get("memory_ids", ()))
    hit_ids = {fact["id"] for fact in reply["memories"]}
    found: list[tuple[Json | None, list[Json]]] = [
        (each, _from_entries(each, hit_ids) if "entries" in each else _from_gist(each))
        for each in close
    ]
    listed = {incident["id"] for incident in close}
    others = [f for f in reply["memories"] if not f["weak"] and f.get("thread_id") not in listed]
    return [*found, (None, [*map(as_quoted, others)])] if others else found


def _from_entries(incident: Json, hit_ids: set[str]) -> list[Json]:
    # A write-up's prose is long, so only the parts of it that matched are worth showing.
    entries = [e for e in incident["entries"] if e["origin"] != "prose" or e["id"] in hit_ids]
    facts = [*entries, *phrases.tried_fixes(incident)]
    summary = summary_facts(incident, [*facts, *incident["reused_fixes"]])
    rest = phrases.by_usefulness(beyond_summary(incident, facts))
    if not (matched := incident["matched"]):
        return [*summary, *rest]
    own = next((fact for fact in rest if fact["id"] == matched["id"]), {})
    rest = [fact for fact in rest if fact is not own]
    return [*summary, _as_fact(matched, own), *rest]


def _from_gist(incident: Json) -> list[Json]:
    summary = summary_facts(incident, symptom=True)
    for fact in summary:
        fact |= (fact["kind"] == "fix" and incident["track_record"]) or {}
    if incident["disputes"] and summary:
        summary[0] |= {"disputed": True, "disputes": incident["disputes"]}
    excerpts = [incident["matched"], *incident["dead_ends"], *incident["warning_signs"]]
    asides = [_as_fact(each) for each in excerpts if each]
    for fact in asides:
        if fact["kind"] == "ruled_out":
            because = f", because {fact['evidence']}" if fact["evidence"] else ""
            fact |= {"caution": f"ruled out in {incident['label']}{because}", "failed_here": True}
    matched_id = incident["matched"] and incident["matched"]["id"]
    symptoms = [f for f in summary if f["kind"] == "symptom" and f["id"] != matched_id]
    return [*(fact for fact in summary if fact["kind"] != "symptom"), *asides, *symptoms]


def _as_fact(excerpt: Json, stored: Json | None = None) -> Json:
    return (stored or _PLAIN) | excerpt | {"memory": excerpt["text"]}


def recurring(reply: Json) -> list[Json]:
    """What a recall's briefing adds to its fix and incidents: the statements that several share."""
    parts = ("likely_causes", "fixes_that_worked", "check_first", "dead_ends")
    statements = [each for part in parts for each in (reply.get("briefing") or {}).get(part, ())]
    known_fix = reply["known_fix"] and reply["known_fix"]["id"]
    return [s for s in statements if len(s["incidents"]) > 1 and known_fix not in s["memory_ids"]]
