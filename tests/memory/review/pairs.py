"""Invented facts that conflict, and shortcuts for reading and settling their findings."""

from tests.callers import drain

SHORT, LONG = "The retry backoff is 30 s.", "The retry backoff is 2 min."
LONG_AGAIN = "The retry backoff is 120 seconds."


def findings(caller, status="open"):
    drain("embed", "compare")
    return caller.get(f"/api/v1/findings/?status={status}")["results"]


def conflict(caller, *texts, kind="constraint", service="billing", **fields):
    """The facts, and the ids of the findings between them."""
    facts = [caller.add(text, kind, service=service, **fields) for text in texts or (SHORT, LONG)]
    ids = {fact["id"] for fact in facts}
    return facts, [each["id"] for each in findings(caller) if set(each["memory_ids"]) <= ids]


def decide(caller, action, finding_ids, status=201, **fields):
    body = {"action": action, "finding_ids": finding_ids, **fields}
    return caller.post("/api/v1/decisions/", body, status=status)


def undo(caller, decision, status=200):
    return caller.post(f"/api/v1/decisions/{decision['id']}/undo/", status=status)


def reread(caller, fact):
    return caller.get(f"/api/v1/memories/{fact['id']}/")


def current_texts(caller):
    return sorted(fact["memory"] for fact in caller.get("/list")["results"])
