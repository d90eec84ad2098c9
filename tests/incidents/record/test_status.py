"""The status that each way in gives an incident. A row is: before, what is said, status after."""

import pytest

from tests.incidents.imports.samples import imported

PATH = "/api/v1/incidents/INC-1/"
LONG_AGO = "2020-03-01T10:00Z"
FIX, NEXT = "Fix: Raise the pool size", "Next step: Watch the pool"

BEFORE = {
    "open": {},
    "paused": {"status": "paused"},
    "in progress": {"topics": ["in-progress"]},
    "open with a fix": {"status": "open", "fix": "Restart the pods"},
    "resolved": {"fix": "Restart the pods"},
    "closed": {"status": "closed"},
    "given up": {"outcome": "unresolved"},
}


def attempt(outcome):
    return {"symptom": "502s", "fix": "Roll back", "outcome": outcome}


def retag(api, topics):
    api.patch(f"/api/v1/memories/{api.get(PATH)['entries'][0]['id']}/", {"topics": topics})


def import_row(api, columns):
    row = {"Id": "OPS-1", "Title": "Checkout fails"} | columns
    imported(api, {"tickets.csv": f"{','.join(row)}\n{','.join(row.values())}\n"})


WAYS_IN = {
    "file": lambda api, said: api.file("Checkout fails", external_id="OPS-1", **said),
    "add": lambda api, said: api.post("/add", {"conversation_id": "INC-1"} | said),
    "retag": retag,
    "entries": lambda api, said: api.post(f"{PATH}entries/", said),
    "attempt": lambda api, said: api.post(f"{PATH}attempts/", said),
    "edit": lambda api, said: api.patch(PATH, said),
    "pause": lambda api, said: api.post(f"{PATH}pause/", said),
    "resume": lambda api, said: api.post(f"{PATH}resume/", said),
    "close": lambda api, said: api.post(f"{PATH}close/", said),
    "closeout": lambda api, said: api.post("/api/v1/closeouts/", {"title": "Checkout"} | said),
    "revise": lambda api, said: api.post("/api/v1/closeouts/", {"incident": "INC-1"} | said),
    "import": import_row,
}

# After a slash stands the outcome, where there is one other than "resolved".
TABLE = [
    (None, "file", {}, "open"),
    (None, "file", {"text": FIX}, "resolved"),
    (None, "file", {"text": f"{FIX}\n{NEXT}"}, "resolved"),
    (None, "file", {"text": "Fix: none yet"}, "open"),
    (None, "file", {"text": FIX, "status": "paused"}, "paused"),
    (None, "file", {"text": FIX, "topics": ["in-progress"]}, "open"),
    (None, "file", {"text": FIX, "outcome": "unresolved"}, "closed/unresolved"),
    (None, "file", {"outcome": "Resolved"}, "resolved"),
    (None, "file", {"topics": ["completed"]}, "closed"),
    (None, "file", {"topics": ["in-progress", "completed"]}, "closed"),
    (None, "file", {"occurred_at": LONG_AGO}, "closed"),
    (None, "file", {"occurred_at": LONG_AGO, "topics": ["in-progress"]}, "open"),
    (None, "file", {"ended_at": "2099-01-01T00:00Z"}, "closed"),
    (None, "file", {"attempts": [attempt("failed"), attempt("resolved")]}, "resolved"),
    (None, "file", {"attempts": [attempt("resolved"), attempt("failed")]}, "open"),
    ("open", "file", {"text": FIX}, "resolved"),
    ("open", "file", {"occurred_at": LONG_AGO}, "open"),
    ("open", "file", {"ended_at": "2099-01-01T00:00Z"}, "closed"),
    ("open", "file", {"topics": ["completed"]}, "closed"),
    ("open", "file", {"outcome": "unresolved"}, "closed/unresolved"),
    ("open", "file", {"text": FIX, "topics": ["in-progress"]}, "open"),
    ("paused", "file", {}, "paused"),
    ("paused", "file", {"text": FIX}, "resolved"),
    ("resolved", "file", {"topics": ["in-progress"]}, "resolved"),
    ("resolved", "file", {"status": "open"}, "open"),
    ("resolved", "file", {"outcome": "unresolved"}, "closed/unresolved"),
    ("closed", "file", {"text": FIX}, "resolved"),
    ("given up", "file", {"text": FIX}, "closed/unresolved"),
    (None, "add", {"text": "Symptom: 502s"}, "open"),
    (None, "add", {"text": "Symptom: 502s", "occurred_at": LONG_AGO}, "open"),
    (None, "add", {"text": f"Symptom: 502s\n{FIX}"}, "resolved"),
    (None, "add", {"text": f"{FIX}\n{NEXT}"}, "open"),
    (None, "add", {"text": FIX, "topics": ["in-progress"]}, "open"),
    ("open", "add", {"text": FIX}, "resolved"),
    ("open", "add", {"text": "All quiet", "topics": ["completed"]}, "closed"),
    ("open", "add", {"text": "All quiet", "topics": ["in-progress", "completed"]}, "closed"),
    ("open with a fix", "add", {"text": "All quiet"}, "open"),
    ("open with a fix", "add", {"text": "All quiet", "topics": ["completed"]}, "resolved"),
    ("in progress", "add", {"text": FIX}, "open"),
    ("in progress", "add", {"text": FIX, "topics": ["completed"]}, "resolved"),
    ("paused", "add", {"text": "Looking", "topics": ["in-progress"]}, "open"),
    ("resolved", "add", {"text": "Symptom: 502s again"}, "resolved"),
    ("resolved", "add", {"text": "Looking", "topics": ["in-progress"]}, "open"),
    ("closed", "add", {"text": FIX}, "resolved"),
    ("given up", "add", {"text": FIX}, "resolved"),
    ("open", "retag", ["completed"], "closed"),
    ("open with a fix", "retag", ["completed"], "resolved"),
    ("resolved", "retag", ["in-progress"], "open"),
    ("resolved", "retag", ["database"], "resolved"),
    ("open", "entries", {"text": FIX}, "open"),
    ("closed", "entries", {"text": FIX}, "closed"),
    ("open", "attempt", attempt("resolved"), "open"),
    ("resolved", "attempt", attempt("failed"), "resolved"),
    ("open", "edit", {"status": "resolved"}, "resolved"),
    ("open", "edit", {"topics": ["completed"]}, "open"),
    ("open", "edit", {"ended_at": "2099-01-01T00:00Z"}, "open"),
    ("resolved", "edit", {"status": "closed"}, "closed"),
    ("given up", "edit", {"status": "open"}, "open"),
    ("given up", "edit", {"status": "resolved"}, "resolved"),
    ("open", "pause", {}, "paused"),
    ("paused", "resume", {}, "open"),
    ("resolved", "resume", {}, "open"),
    ("open", "close", {}, "resolved"),
    ("open with a fix", "close", {"outcome": "environment_issue"}, "closed/environment_issue"),
    ("given up", "close", {}, "resolved"),
    (None, "closeout", {}, "closed"),
    (None, "closeout", {"text": f"{FIX}\n{NEXT}"}, "resolved"),
    (None, "closeout", {"text": FIX, "topics": ["in-progress"]}, "resolved"),
    (None, "closeout", {"text": FIX, "outcome": "unresolved"}, "closed/unresolved"),
    (None, "closeout", {"text": FIX, "status": "open"}, "open"),
    ("open", "revise", {}, "closed"),
    ("open", "revise", {"text": FIX}, "resolved"),
    ("open with a fix", "revise", {}, "resolved"),
    ("closed", "revise", {"text": FIX}, "resolved"),
    ("given up", "revise", {"text": FIX}, "closed/unresolved"),
    ("given up", "revise", {"outcome": "resolved"}, "resolved"),
    (None, "import", {"Date": "2020-03-01"}, "closed"),
    (None, "import", {"Date": "2020-03-01", "Fix": "Roll back"}, "resolved"),
    (None, "import", {"Date": "2020-03-01", "Status": "Open"}, "open"),
    ("open", "import", {"Fix": "Roll back"}, "resolved"),
]


@pytest.mark.parametrize(("before", "way_in", "said", "after"), TABLE, ids=str)
def test_status(api, before, way_in, said, after):
    if before:
        api.file("Checkout fails", external_id="OPS-1", symptoms="502s", **BEFORE[before])
    WAYS_IN[way_in](api, said)
    status, _, outcome = after.partition("/")
    incident = api.get(PATH)
    assert incident["status"] == status
    assert incident["outcome"] == ("resolved" if status == "resolved" else outcome)
