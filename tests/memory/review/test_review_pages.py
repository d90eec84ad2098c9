from tests.callers import Caller
from tests.memory.review.pairs import (
    LONG,
    LONG_AGAIN,
    SHORT,
    conflict,
    current_texts,
    decide,
    reread,
)


def test_a_lead_who_comes_second_keeps_their_text(lead, project):
    (_, long), ids = conflict(lead)
    decide(lead, "keep", ids, keep=long["id"])
    form = {"action": "merge", "finding_ids": ids[0], "text": "My careful wording"}
    late = Caller.person(project, "lead").browser.post(f"/p/shop/review/{ids[0]}/decide/", form)
    assert late.status_code == 409
    assert f"{lead.user.email.capitalize()} has already decided" in late.text
    assert "My careful wording" in late.text
    assert current_texts(lead) == [LONG]


def test_a_pair_can_be_taken_out_of_its_cluster_and_deferred_findings_wait_apart(lead):
    _, ids = conflict(lead, SHORT, LONG, LONG_AGAIN)
    browser = lead.browser
    assert browser.get("/p/shop/review/").text.count("Keep this one") == 3
    assert browser.get(f"/p/shop/review/{ids[0]}/?alone").text.count("Keep this one") == 2
    decide(lead, "defer", ids)
    assert "Nothing to decide" in browser.get("/p/shop/review/").text
    assert "3 facts, decided together" in browser.get("/p/shop/review/deferred/").text
    assert "Deferred" in browser.get("/p/shop/review/decided/").text


def test_a_viewer_sees_stored_text_as_text_and_no_buttons(lead, project):
    conflict(lead, "The <b>pool</b> holds 5 sockets.", "The <b>pool</b> holds 9 sockets.")
    page = Caller.person(project, "viewer").browser.get("/p/shop/review/").text
    assert "5 against 9" in page
    assert "<b>" not in page
    assert "Keep this one" not in page


def test_an_agents_request_to_verify_waits_for_a_lead(lead, api):
    fact = api.add("The mirror is read-only.")
    api.post(f"/api/v1/memories/{fact['id']}/verify/")
    assert fact["memory"] in lead.browser.get("/p/shop/review/requests/").text
    lead.browser.post(f"/p/shop/review/requests/{fact['id']}/", {"verify": ""})
    assert reread(lead, fact)["verified_by"] == lead.user.email
    assert "No agent is waiting" in lead.browser.get("/p/shop/review/requests/").text
