"""How a fact's standing is put in words, for people and for agents alike."""

from precedent_client.server import Json

# What someone with a live problem needs first.
KIND_ORDER = (
    *("fix", "root_cause", "ruled_out", "warning_sign", "gotcha", "hypothesis", "next_step"),
    *("constraint", "decision", "symptom", "note"),
)

VERDICTS = {
    (
        "apply_known_fix",
        "apply_directly",
    ): "A known fix, verified and confirmed more than once: apply it.",
    (
        "apply_known_fix",
        "ask_first",
    ): "A known fix, not yet proven: ask a person before applying it.",
    (
        "review_suggestions",
        "ask_first",
    ): "Possible precedents: check that they fit before relying on them.",
    ("no_match", None): "No precedent is recorded for this.",
}
SERVICE_NOTES = "Worth knowing about this service"
ONLY_A_RUNBOOK = "No precedent is recorded, but a runbook may fit: check that before following it."
OPEN_FOLLOW_UPS = "Follow-ups still open from before"
# Why a runbook was archived. If its file returns, so does it.
FILE_IS_GONE = "Its file was removed"
AWAITS_A_LEAD = "changed by an agent, not yet reviewed"


def verdict(reply: Json) -> str:
    drafts = ", ".join(draft["label"] for draft in reply.get("drafts", ()))
    mention = f" Unreviewed drafts that match: {drafts}." if drafts else ""
    if reply["recommendation"] == "no_match" and (hidden := reply.get("hidden_match")):
        filters = ", ".join(hidden["filters"])
        name = hidden["incident_label"] or f"the fact {hidden['memory_id']}"
        return f"A filter hid a match: {name}. Ask again without {filters}.{mention}"
    hits = (hit for name in ("incidents", "memories", "results") for hit in reply.get(name, ()))
    if reply.get("runbooks") and all(hit["weak"] for hit in hits):
        return ONLY_A_RUNBOOK + mention
    return VERDICTS[reply["recommendation"], reply["advice"]] + mention


def kind_name(kind: str) -> str:
    return kind.replace("_", " ")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def basis(told: Json) -> str:
    """Of a fact, a quote or a statement."""
    return AWAITS_A_LEAD if told.get("held") else str(told["basis"])


def standing(fact: Json) -> list[str]:
    """How far to trust a fact. Names and the other side of a dispute are left to the caller."""
    marks = [] if fact["state"] == "current" else [fact["state"]]
    if fact["disputed"]:
        marks.append("DISPUTED")
    if fact.get("held") or fact["basis"] != "stated" or fact["kind"] in ("fix", "root_cause"):
        marks.append(basis(fact))
    if fact["verified_at"]:
        marks.append("verified")
    if fact["worked_count"]:
        marks.append(f"worked {counted(fact['worked_count'], 'time')}")
    if fact["failed_count"]:
        marks.append(f"failed {counted(fact['failed_count'], 'time')}")
    return marks


def reviewed(runbook: Json) -> str:
    if runbook.get("held"):
        return AWAITS_A_LEAD
    day = runbook["reviewed_at"][:10]
    return f"STALE, last reviewed {day}" if runbook["stale"] else f"reviewed {day}"


def by_usefulness(facts: list[Json]) -> list[Json]:
    return sorted(facts, key=lambda fact: KIND_ORDER.index(fact["kind"]))


def tried_fixes(incident: Json) -> list[Json]:
    """The earlier fixes that an incident tried and does not repeat. A failed one is a dead end."""
    said = {entry["memory"] for entry in incident["entries"]}
    failed = {"kind": "ruled_out", "evidence": "it was tried here and failed", "failed_here": True}
    tried = [
        *incident.get("reused_fixes", ()),
        *(fix | failed for fix in incident.get("failed_fixes", ())),
    ]
    return [fix for fix in tried if fix["memory"] not in said]
