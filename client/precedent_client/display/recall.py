"""The answer to "has this happened before?"."""

from precedent_client import phrases
from precedent_client.display import runbooks
from precedent_client.display.layout import fact_with_id, incident_heading, joined, labelled
from precedent_client.precedents import as_quoted, precedents, recurring
from precedent_client.server import Json
from precedent_client.terminal import say

_STYLES = {"apply_known_fix": "green", "review_suggestions": "yellow", "no_match": "bold"}
_PREVIEW = 600
_MOST_ENTRIES = 8


def verdict(reply: Json) -> None:
    say((phrases.verdict(reply), _STYLES[reply["recommendation"]]))
    if reply["known_fix"]:
        fact_with_id(as_quoted(reply["known_fix"]), _PREVIEW)
    for draft in reply["drafts"]:
        say(
            (
                f"A draft matches, not yet accepted: {joined(draft['label'], draft['title'])}",
                "yellow",
            )
        )


def service_notes(notes: list[Json]) -> None:
    if notes:
        say((f"\n{phrases.SERVICE_NOTES}", "bold"))
        for note in notes:
            fact_with_id(note, _PREVIEW)


def answer(reply: Json, *, explain: bool) -> None:
    verdict(reply)
    if shared := recurring(reply):
        say(("\nWhat the matches share", "bold"))
        for statement in shared:
            labelled(phrases.kind_name(statement["kind"]), statement["text"])
            doubt = "DISPUTED" if statement["disputed"] else ""
            sources = ", ".join(statement["incidents"])
            labelled("", joined(statement["tally"], sources, phrases.basis(statement), doubt))
    for incident, entries in precedents(reply):
        say()
        if incident:
            incident_heading(incident, f"match {incident['score']:.2f}")
            if explain:
                labelled("matched", incident["why"])
        else:
            say(("Other facts", "bold"))
        for entry in entries[:_MOST_ENTRIES]:
            fact_with_id(entry, _PREVIEW)
        if incident and (len(entries) > _MOST_ENTRIES or incident.get("left_out")):
            say((f"  More: precedent memories get {incident['label']}", "dim"))
    runbooks.matches(reply.get("runbooks", []))
    if undone := (reply.get("briefing") or {}).get("open_follow_ups"):
        say((f"\n{phrases.OPEN_FOLLOW_UPS}", "bold"))
        for each in undone[:_MOST_ENTRIES]:
            labelled(each["incident_label"], joined(each["text"], each["owner"]))
    service_notes(reply.get("service_notes", []))
    if weak := [incident for incident in reply["incidents"] if incident["weak"]][:3]:
        say(("\nNearest of the rest, all weak:", "dim"))
        for incident in weak:
            say(
                (
                    f"  {incident['score']:.2f}  {joined(incident['label'], incident['title'])}",
                    "dim",
                )
            )
