from tests.memory.review.pairs import SHORT, conflict


def test_the_dashboard_counts_one_project(lead, api, outsider):
    outsider.add("Not ours")
    outsider.search("kettle descaling")
    (short, _), _ = conflict(api)
    lead.post(f"/api/v1/memories/{short['id']}/verify/")
    bare = lead.file("Queue stalled", status="resolved", text="Fix: Restarted the consumer.")
    lead.file("Disk full", status="resolved", text="Root cause: Logs grew. Fix: Rotated them.")
    api.search(SHORT)
    api.search("kettle descaling")
    api.search("kettle descaling")

    figures = lead.get("/api/v1/dashboard/", days=7)
    assert (figures["freshness"]["within_30_days"], figures["freshness"]["never"]) == (1, 4)
    assert figures["open_findings"] == {"contradictions": 1, "duplicates": 0}
    assert len(figures["daily"]) == 7
    assert (figures["searches"], figures["searches_without_match"]) == (3, 2)
    (missed,) = figures["missed_searches"]
    assert (missed["query"], missed["times"]) == ("kettle descaling", 2)
    (lacking,) = figures["without_closeout"]
    assert (lacking["id"], lacking["lacks"]) == (bare["id"], ["root_cause", "warning_sign"])
    # The agent also read the findings once.
    assert [(key["adds"], key["retrievals"]) for key in figures["keys"]] == [(2, 4), (2, 0)]
    assert "kettle descaling" in lead.browser.get("/p/shop/dashboard/").text


def test_searching_as_one_types_counts_once(lead):
    browser = lead.browser
    for typed in ("kett", "kettle", "kettle descaling"):
        browser.get("/p/shop/", {"q": typed})
    missed = lead.get("/api/v1/dashboard/")["missed_searches"]
    assert [search["query"] for search in missed] == ["kettle descaling"]
