"""A correction reaches every place that said the old thing, and outlasts a later filing."""

import json

import pytest

from memory.models import Finding

INCIDENTS = "/api/v1/incidents/"


def served(team):
    return json.dumps(team.recall("uploads stall hang, copy with scp or rsync"))


@pytest.fixture
def repeat(team, fix):
    team.file("Uploads hang")
    return team.attempt("INC-2", "resolved", reused_fix=fix["id"])


@pytest.mark.parametrize("how", ["edit", "supersede", "refile"])
def test_a_corrected_fix_is_corrected_where_it_was_reused(team, fix, repeat, how):
    if how == "edit":
        done = team.patch(f"/api/v1/memories/{fix['id']}/", {"text": "Use rsync"})
    elif how == "supersede":
        done = team.post("/add", {"text": "Use rsync", "kind": "fix", "supersedes": fix["id"]})
    else:
        done = team.file(external_id="first", fix="Use rsync")
    assert "scp -p" not in served(team) and team.incident("INC-2")["fix"] == "Use rsync"
    team.undo(done)
    assert "Use rsync" not in served(team) and team.incident("INC-2")["fix"] == fix["memory"]
    assert team.counts(fix) == (2, 0)


def test_an_attempts_own_words_are_left_alone(team, fix):
    team.file("Uploads hang")
    team.attempt("INC-2", "resolved", reused_fix=fix["id"], fix="The same, on the bastion")
    team.patch(f"/api/v1/memories/{fix['id']}/", {"text": "Use rsync"})
    assert team.incident("INC-2")["fix"] == "The same, on the bastion"


def test_an_archived_fix_takes_its_copies_and_brings_them_back(team, fix, repeat):
    team.post(f"/api/v1/memories/{fix['id']}/archive/")
    assert "scp -p" not in served(team)
    team.post(f"/api/v1/memories/{fix['id']}/restore/")
    assert team.incident("INC-2")["fix"] == fix["memory"] and team.counts(fix) == (2, 0)


def test_reusing_a_copy_counts_for_the_original(team, fix, repeat):
    team.file("Uploads hang once more")
    assert team.attempt("INC-3", "resolved", reused_fix=repeat["fix_id"])["confirmed_count"] == 3
    assert team.counts(fix) == (3, 0)


@pytest.mark.parametrize("again", ["Copy with scp -P", "COPY with scp -p"])
def test_filing_again_in_another_case_corrects_the_text(team, fix, repeat, again):
    assert team.file(external_id="first", fix=again)["fix"] == again
    assert team.incident("INC-2")["fix"] == again


def test_filing_an_attempt_again_in_another_case_corrects_it(team):
    for flag in ("-r", "-R"):
        tried = {"symptom": "Denied", "fix": f"chmod {flag} g+w", "outcome": "resolved"}
        assert team.file("Denied", external_id="a", attempts=[tried])["fix"] == tried["fix"]
    assert team.get(f"{INCIDENTS}INC-1/attempts/")["count"] == 1


def test_a_persons_spelling_outlasts_filing_again(team, fix):
    team.patch(f"/api/v1/memories/{fix['id']}/", {"text": "Copy with scp -P"})
    assert team.file(external_id="first", fix=fix["memory"])["fix"] == "Copy with scp -P"


def test_a_persons_edit_outlasts_the_same_filing_but_not_news(team):
    filing = {"external_id": "a", "service": "mail", "severity": "low"}
    team.file("Bounces", **filing)
    team.patch(f"{INCIDENTS}INC-1/", {"title": "SPF", "service": "dns", "severity": "high"})
    again = team.file("Bounces", **filing)
    assert (again["title"], again["service"], again["severity"]) == ("SPF", "dns", "high")
    assert team.file("Bounces", **filing | {"severity": "critical"})["severity"] == "critical"


@pytest.mark.parametrize(
    ("old", "new"), [("Set it to 512m", "Set it to 512M"), ("Use redis", "Use Redis")]
)
def test_superseding_in_another_case_replaces_the_text(team, old, new):
    team.add(new, supersedes=team.add(old)["id"])
    assert [fact["memory"] for fact in team.get("/list")["results"]] == [new]


def test_superseding_what_was_replaced_already_is_refused(team):
    old = team.add("The limit is 5")
    for _ in range(2):  # The same call again is no error.
        new = team.add("The limit is 6", supersedes=old["id"])
    body = {"text": "The limit is 7", "supersedes": old["id"]}
    assert new["id"] in team.post("/add", body, status=409)["detail"]


@pytest.mark.parametrize(
    ("one", "other", "folds"),
    [
        ("Use scp -p", "Use scp -P", False),
        ("The link does 10 Mb a second", "The link does 10 MB a second", False),
        ("Drop `table Users` first", "Drop `table users` first", False),
        ("Look in /Data", "Look in /data", False),
        ("Blue-green isn't (yet) safe for DNS.", "blue-green ISN'T (Yet) safe for dns", True),
    ],
)
def test_case_keeps_facts_apart_only_where_it_has_meaning(team, one, other, folds):
    team.add(one)
    assert team.add(other)["folded"] is folds


def test_keeping_one_of_two_incidents_fixes_gives_both_that_fix(team, fix):
    newer = team.file("The gateway drops uploads", fix="Use rsync")["entries"][0]
    finding = Finding.objects.create(
        project=team.project, type="contradiction", first_id=fix["id"], second_id=newer["id"]
    )
    keep = {"action": "keep", "finding_ids": [str(finding.pk)], "keep": newer["id"]}
    decision = team.post("/api/v1/decisions/", keep)
    assert team.incident("INC-1")["fix"] == "Use rsync" and team.counts(newer) == (1, 0)
    assert "scp -p" not in served(team)
    team.post(f"/api/v1/decisions/{decision['id']}/undo/")
    assert team.incident("INC-1")["fix"] == fix["memory"]


def test_an_end_before_the_start_is_refused_at_every_door(team):
    start, end = {"occurred_at": "2024-03-02T09:00Z"}, {"ended_at": "2024-03-01T09:00Z"}
    for path in (INCIDENTS, "/api/v1/closeouts/"):
        assert team.post(path, {"title": "Late"} | start | end, status=400)["field"] == "ended_at"
    assert team.file("Only an end", **end)["occurred_at"] == "2024-03-01T09:00:00Z"
    assert "before the start" in team.patch(f"{INCIDENTS}INC-1/", start, status=400)["detail"]
    assert team.patch(f"{INCIDENTS}INC-1/", start | {"ended_at": None})["ended_at"] is None
    planned = team.file("Planned", occurred_at="2099-01-01T09:00Z")
    assert team.act(planned["label"], "close")["ended_at"] == planned["occurred_at"]


def test_a_dead_end_keeps_the_words_that_failed(team, fix):
    team.file("Uploads hang")
    team.attempt("INC-2", "failed", reused_fix=fix["id"])
    team.close_out(fix, "failed")
    team.patch(f"/api/v1/memories/{fix['id']}/", {"text": "Use rsync"})
    for label in ("INC-2", "INC-3"):
        assert "rsync" not in json.dumps(team.incident(label))
        assert [each["memory"] for each in team.incident(label)["failed_fixes"]] == [fix["memory"]]


def test_corrections_keep_reaching_a_repeat_however_it_told_of_the_reuse(team, fix, repeat):
    team.close_out(fix)
    for text in ("Use rsync", "Use rsync -a"):
        team.file(external_id="first", fix=text)
        assert team.incident("INC-2")["fix"] == text
        assert [each["memory"] for each in team.incident("INC-3")["reused_fixes"]] == [text]


def test_a_refiled_attempts_fix_is_corrected_where_it_was_reused(team):
    tried = {"symptom": "Uploads stall", "fix": "Copy with scp -p", "outcome": "resolved"}
    fix = team.file("One", external_id="a", attempts=[tried])["entries"][-1]
    team.file("Two")
    team.attempt("INC-2", "resolved", reused_fix=fix["id"])
    team.file("One", external_id="a", attempts=[tried | {"fix": "Use rsync"}])
    assert team.incident("INC-2")["fix"] == "Use rsync"


@pytest.mark.parametrize("action", ["purge", "delete", "close"])
def test_what_a_person_did_to_an_attempt_outlasts_filing_it_again(team, admin, action):
    tried = {"symptom": "Login fails for Acme", "fix": "Reset it", "outcome": "needs_investigation"}
    symptom = team.file("Login", external_id="a", attempts=[tried])["entries"][0]
    if action == "purge":
        admin.post(f"/api/v1/memories/{symptom['id']}/purge/")
    elif action == "delete":
        team.delete(f"/delete/{symptom['id']}")
    else:
        (attempt,) = team.get(f"{INCIDENTS}INC-1/attempts/")["results"]
        team.act("INC-1", "close", {"resolving_attempt": attempt["id"]})
    before = team.incident("INC-1")["entries"]
    assert team.file("Login", external_id="a", attempts=[tried])["entries"] == before


def test_filing_an_attempt_again_with_another_reused_fix_moves_the_count(team, fix):
    other = team.file("Other", fix="Use rsync")["entries"][0]
    for reused in (fix, other):
        tried = {"symptom": "Stalls", "outcome": "resolved", "reused_fix": reused["id"]}
        team.file("Three", external_id="c", attempts=[tried])
    assert (team.counts(fix), team.counts(other)) == ((1, 0), (2, 0))


def test_a_reopened_incident_is_ended_by_a_new_fix_and_not_by_the_old_filing(team, fix):
    team.act("INC-1", "resume")
    assert team.file(external_id="first", fix=fix["memory"])["status"] == "open"
    assert team.file(external_id="first", fix="Use rsync")["status"] == "resolved"


def test_an_undated_incident_takes_the_end_that_a_later_filing_gives(team, fix):
    again = team.file(external_id="first", ended_at="2024-03-02T09:00Z")
    assert again["occurred_at"] == again["ended_at"] == "2024-03-02T09:00:00Z"


def test_a_dropped_entry_that_someone_restored_is_not_dropped_again(team, fix):
    team.file(external_id="first", fix="Use rsync")
    team.post(f"/api/v1/memories/{fix['id']}/restore/")
    team.file(external_id="first", fix="Use rsync")
    assert team.texts("INC-1") == [fix["memory"], "Use rsync"]
