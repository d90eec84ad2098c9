from tests.memory.review.pairs import conflict, decide, findings, reread

FAR = "Invoices are numbered for each legal entity.", "The mailer runs in two zones."


def pair(caller, facts, finding_type="contradiction", status=201):
    body = {"type": finding_type, "memory_ids": [fact["id"] for fact in facts]}
    return caller.post("/api/v1/findings/", body, status=status)


def test_a_leads_pairing_disputes_both_facts_and_outlasts_the_judge(api, lead):
    facts = [api.add(text, service=name) for text, name in zip(FAR, ("a", "b"), strict=True)]
    made = pair(lead, facts[::-1])
    assert (made["paired_by"], made["memory_ids"]) == (lead.actor.name, [f["id"] for f in facts])
    api.put("/update", {"memory_id": facts[0]["id"], "text": "Invoices are numbered by entity."})
    assert [each["id"] for each in findings(api)] == [made["id"]]
    assert reread(api, facts[1])["disputed"]
    decide(lead, "keep", [made["id"]], keep=facts[0]["id"])
    assert reread(api, facts[1])["state"] == "superseded"


def test_pairing_retypes_and_reopens_what_the_judge_found(api, lead):
    facts, (finding,) = conflict(api)
    decide(lead, "both_true", [finding])
    assert pair(lead, facts, "duplicate")["id"] == finding
    api.put("/update", {"memory_id": facts[0]["id"], "text": "The retry backoff is 31 s."})
    assert [each["type"] for each in findings(api)] == ["duplicate"]


def test_only_two_current_facts_of_the_project_can_be_paired(api, lead, outsider):
    ours, archived, theirs = api.add(FAR[0]), api.add(FAR[1]), outsider.add(FAR[1])
    api.post(f"/api/v1/memories/{archived['id']}/archive/")
    for facts, status in (([ours] * 2, 400), ([ours, archived], 409), ([ours, theirs], 404)):
        pair(lead, facts, status=status)
    assert findings(api, "all") == []
