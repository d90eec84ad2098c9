import json

from accounts.provision import ensure_project
from tests.callers import GROUPING, Caller, drain

SYMPTOM = "Login returns 401 after the token refresh: invalid_grant from the identity provider"
FIX = "Synchronise the chronometers with NTP"
AUTH = {"error_category": "Authentication Error", "response_code": 401}


def investigate(api, title, symptom=SYMPTOM, outcome="resolved", system="", **fields):
    incident = api.file(title, system=system)
    body = {"symptom": symptom, "outcome": outcome, **fields}
    return api.post(f"/api/v1/incidents/{incident['id']}/attempts/", body)


def settle():
    drain(*GROUPING)


def test_a_failed_attempt_never_gives_a_known_fix(api):
    tried = investigate(api, "Logins fail", outcome="failed", fix=FIX, diagnosis="Skew", **AUTH)
    other = {"symptom": "The cart page is blank", "outcome": "resolved", "fix": "Rebuild assets"}
    api.post(f"/api/v1/incidents/{tried['incident_id']}/attempts/", other)
    api.post(f"/api/v1/incidents/{tried['incident_id']}/close/")
    settle()
    for query in (SYMPTOM, FIX):
        for reply in (api.recall(query, **AUTH), api.search(query)):
            assert (reply["recommendation"], reply["known_fix"]) == ("review_suggestions", None)
    briefing = api.recall(SYMPTOM)["briefing"]
    assert FIX in [each["text"] for each in briefing["dead_ends"]]
    assert FIX not in [each["text"] for each in briefing["fixes_that_worked"]]
    assert api.search(FIX)["results"][0]["caution"].startswith("ruled out in INC-1, because")


def test_a_verified_fix_that_worked_twice_may_be_applied_directly(api, lead):
    first = investigate(api, "Logins fail", fix=FIX)
    settle()
    reply = api.recall(SYMPTOM)
    assert (reply["recommendation"], reply["advice"]) == ("apply_known_fix", "ask_first")
    investigate(api, "Logins fail", reused_fix=first["fix_id"])
    lead.post(f"/api/v1/attempts/{first['id']}/verify/")
    settle()
    reply = api.recall(SYMPTOM)
    assert (reply["advice"], reply["known_fix"]["id"]) == ("apply_directly", first["fix_id"])
    assert [each["label"] for each in reply["incidents"]] == ["INC-1", "INC-2"]
    assert reply["incidents"][1]["source"] == "both"
    assert reply["incidents"][1]["path"] == ["INC-1", "RECURRENCE_OF", "INC-2"]
    assert reply["briefing"]["fixes_that_worked"][0]["tally"] == "worked twice"


def test_a_repeat_that_matches_best_leads_to_the_fix_that_it_reused(api, settings):
    first = investigate(api, "Logins fail", fix=FIX)
    again = "Mobile sign-in rejected after the rotation"
    investigate(api, again, reused_fix=first["fix_id"])
    settle()
    query = f"{again}: {SYMPTOM}"
    repeat, original = api.recall(query)["incidents"]
    settings.STRONG_MATCH = (repeat["score"] + original["score"]) / 2
    assert repeat["title"] == again and not original["weak"]
    assert api.recall(query)["known_fix"]["id"] == first["fix_id"]


def test_an_archived_fix_never_returns(api):
    first = investigate(api, "Logins fail", fix=FIX, fix_type="config", system="a", **AUTH)
    second = investigate(api, "Logins fail again", reused_fix=first["fix_id"], system="b", **AUTH)
    settle()

    def everything():
        return [
            api.recall(SYMPTOM, **AUTH),
            api.search(SYMPTOM),
            api.get("/list"),
            api.get("/api/v1/incidents/"),
            api.get("/api/v1/incidents/INC-2/related/"),
            api.get("/api/v1/incidents/INC-2/precedents/"),
            api.get("/api/v1/incidents/INC-1/investigation/"),
            api.get(f"/api/v1/attempts/{second['id']}/related/"),
            api.get("/api/v1/cross-project-patterns/", error_category=AUTH["error_category"]),
            api.get("/api/v1/patterns/"),
            api.get("/api/v1/recap/"),
            api.post("/api/v1/digest/", {"query": SYMPTOM}),
        ]

    assert [FIX in json.dumps(reply) for reply in everything()] == [True] * 12
    api.post(f"/api/v1/memories/{first['fix_id']}/archive/", {"reason": "NTP is gone"})
    for _ in ("before the worker has relinked", "and after"):
        assert [FIX in json.dumps(reply) for reply in everything()] == [False] * 12
        assert api.recall(SYMPTOM)["recommendation"] == "review_suggestions"
        settle()
    archived = api.get(f"/api/v1/memories/{first['fix_id']}/")
    assert (archived["memory"], archived["state_reason"]) == (FIX, "NTP is gone")


def test_a_shared_category_alone_is_a_weak_match_through_the_graph(api):
    investigate(api, "Logins fail", fix=FIX, **AUTH)
    settle()
    reply = api.recall("the office plants need watering", **AUTH)
    hit = reply["incidents"][0]
    assert (reply["recommendation"], hit["source"], hit["weak"]) == ("no_match", "graph", True)
    assert hit["path"] == ["ErrorPattern(Authentication Error/401)", "INC-1"]
    assert api.recall("plants", service="garden", **AUTH)["incidents"] == []


def test_related_issues_go_as_far_as_asked_and_follow_changes(api):
    start = investigate(api, "Logins fail", **AUTH)
    middle = investigate(api, "Cart", "The cart is blank", fix="x", fix_type="edit_header", **AUTH)
    investigate(api, "Reports", "Totals are doubled", fix="y", fix_type="edit_header")
    settle()

    def around(hops):
        reply = api.get("/api/v1/incidents/INC-1/related/", max_hops=hops)
        return {each["label"]: each for each in reply["related"]}

    assert list(around(1)) == ["INC-2"]
    assert around(2)["INC-3"]["path"] == [
        "INC-1",
        "ErrorPattern(Authentication Error/401)",
        "INC-2",
        "FixPattern(edit_header/*)",
        "INC-3",
    ]
    assert around(1)["INC-2"]["fix_patterns"] == [{"fix_type": "edit_header", "component_type": ""}]
    assert len(api.get(f"/api/v1/attempts/{start['id']}/related/")["related"]) == 2
    api.post(f"/api/v1/attempts/{middle['id']}/archive/")
    assert api.get(f"/api/v1/attempts/{start['id']}/related/")["related"] == []
    settle()
    assert around(2) == {}


def test_a_persons_link_follows_a_merge_and_its_undoing(api):
    for title in ("Printer jam", "Kafka lag", "Certificate expired"):
        api.file(title)
    api.post("/api/v1/incidents/INC-1/links/", {"incident": "INC-2"})

    def linked():
        settle()
        reply = api.get("/api/v1/incidents/INC-1/related/", max_hops=1)
        return [each["label"] for each in reply["related"]]

    api.post("/api/v1/incidents/INC-2/merge/", {"into": "INC-3"})
    assert linked() == ["INC-3"]
    api.delete("/api/v1/incidents/INC-2/merge/")
    assert linked() == ["INC-2"]


def test_projects_share_only_by_choice(api, project, outsider):
    stranger = Caller.agent(ensure_project("Rival", "theirs"))
    stranger.project.shares_patterns = True
    stranger.project.save()
    for caller, system in ((api, "here"), (api, "next door"), (outsider, "far"), (stranger, "no")):
        investigate(caller, "Logins fail", fix=FIX, system=system, **AUTH)
    settle()
    allowed = Caller.agent(project, reads_shared=True)

    def systems(caller):
        reply = caller.get("/api/v1/cross-project-patterns/", current_project="here", **AUTH)
        return sorted(match["system"] for match in reply["matches"])

    assert systems(api) == systems(allowed) == ["next door"]
    outsider.project.shares_patterns = True
    outsider.project.save()
    assert (systems(api), systems(allowed)) == (["next door"], ["far", "next door"])
    assert {each["project"] for each in allowed.recall(SYMPTOM, **AUTH)["incidents"]} == {"shop"}
    assert allowed.get("/api/v1/stats/")["attempts"] == 2
    assert allowed.get("/api/v1/patterns/")["results"][0]["incident_count"] == 2
    assert len(allowed.get("/api/v1/incidents/INC-1/related/")["related"]) == 1
