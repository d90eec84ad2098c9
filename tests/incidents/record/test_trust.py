"""What failed is shown as failed, and nothing else is."""

import pytest

from tests.callers import drain

QUERY = "Uploads stall at the gateway"


def kinds(team, label):
    return [(entry["kind"], entry["memory"]) for entry in team.incident(label)["entries"]]


def test_a_failed_attempt_rules_out_its_remedy_only(team):
    team.file("Uploads hang")
    team.attempt("INC-1", "failed", diagnosis="The pool is small", fix="Restart the pods")
    assert kinds(team, "INC-1")[1:] == [
        ("hypothesis", "The pool is small"),
        ("ruled_out", "Restart the pods"),
    ]
    team.attempt("INC-1", "resolved", diagnosis="The pool is small", fix="Raise the pool")
    team.act("INC-1", "close")
    (hit,) = team.recall("uploads hang, the pool is small")["incidents"]
    assert [e["kind"] for e in hit["entries"] if e["memory"] == "The pool is small"] == [
        "root_cause"
    ]


def test_an_attempts_hypothesis_can_be_ruled_out_and_stays_so(team):
    team.file("Uploads hang")
    tried = team.attempt("INC-1", "needs_investigation", diagnosis="DNS", fix="Flush the cache")
    path = f"/p/shop/incidents/1/rule-out/{tried['diagnosis_id']}/"
    assert team.browser.post(path, {"evidence": "Lookups are fast"}).status_code == 302
    team.act("INC-1", "close", {"resolving_attempt": tried["id"]})
    assert kinds(team, "INC-1")[1:] == [("ruled_out", "DNS"), ("fix", "Flush the cache")]
    team.patch(f"/api/v1/memories/{tried['fix_id']}/", {"kind": "gotcha"}, status=400)


def test_a_fix_that_failed_more_than_it_worked_is_no_known_fix(team, fix):
    team.file(QUERY)
    team.attempt("INC-2", "resolved", symptom=QUERY, reused_fix=fix["id"])
    for _ in range(2):
        team.close_out(fix, "failed")
    drain("embed")
    assert team.recall(QUERY)["known_fix"]["id"] == fix["id"]
    team.close_out(fix, "failed")
    assert team.counts(fix) == (2, 3)
    assert team.recall(QUERY)["recommendation"] == "review_suggestions"


def test_a_repeat_recommends_the_fix_that_it_reused(team, fix):
    team.close_out(fix, title="Thumbnails never appear after a photo is sent")
    drain("embed")
    known = team.recall("Thumbnails never appear after a photo is sent", limit=1)["known_fix"]
    assert (known["id"], known["incident"]["label"]) == (fix["id"], "INC-1")


def test_an_incident_shows_the_fix_that_failed_in_it(team, fix):
    closed = team.close_out(fix, "failed", title="Thumbnails are missing")["incident"]
    assert [each["id"] for each in closed["failed_fixes"]] == [fix["id"]]
    for path in ("/p/shop/incidents/2/", "/p/shop/?q=Thumbnails+are+missing"):
        page = team.browser.get(path).content.decode()
        assert "scp -p" in page.partition("Failed here")[2]
    call = {"name": "recall", "arguments": {"query": "INC-2"}}
    told = team.post(
        "/mcp",
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
        headers={"Accept": "application/json, text/event-stream"},
    )
    assert 'ruled out: "Copy with scp -p"' in told["result"]["content"][0]["text"]


def test_a_revised_closeout_replaces_its_verdict(team, fix):
    team.close_out(fix, "failed")
    team.close_out(fix, "worked_again", incident="INC-2")
    assert team.counts(fix) == (2, 0)


@pytest.mark.parametrize("words", ["", "Copied the files with scp -p"])
@pytest.mark.parametrize("fate", ["expires", "fails", "is dropped", "goes with its incident"])
def test_a_repeat_is_no_known_fix_once_the_fix_that_it_reused_is_unsound(team, fix, words, fate):
    symptom = "Thumbnails never appear after a photo is sent"
    team.file(symptom)
    team.attempt("INC-2", "resolved", symptom=symptom, reused_fix=fix["id"], fix=words)
    drain("embed")
    assert team.recall(symptom)["known_fix"]["memory"] == (words or fix["memory"])
    if fate == "expires":
        team.patch(f"/api/v1/memories/{fix['id']}/", {"expires_at": "2024-01-01T00:00Z"})
    elif fate == "fails":
        for _ in range(3):
            team.close_out(fix, "failed")
    elif fate == "is dropped":
        team.file(external_id="first", fixes=["Use rsync", "Raise the timeout"])
    else:
        team.act("INC-1", "archive")
    assert team.recall(symptom)["recommendation"] == "review_suggestions"
