from bs4 import BeautifulSoup

API = "/api/v1/incidents/INC-1/"


def history(caller, path=API):
    return caller.get(f"{path}history/")["results"]


def entries(step):
    return [(each["event"], each["memory"], each["other"]) for each in step["entries"]]


def read(web, number=1):
    page = BeautifulSoup(web.get(f"/p/shop/incidents/{number}/history/").text, "lxml")
    return [" ".join(step.text.split()) for step in page.select(".timeline > li")]


def test_it_tells_who_changed_what_when_and_why(api, engineer, web):
    filed = api.file("Slow", service="checkout", fix="Restart", status="open")
    edit = {"title": "Slow logins", "service": "auth", "reason": "Narrowed down"}
    engineer.patch(API, edit, headers={"X-Session-Id": "s-1"})

    first, second = history(api)

    assert (first["change_id"], first["actor"]) == (filed["change_id"], api.actor.name)
    assert entries(first) == [("added", "Restart", None)]
    assert (second["actor"], second["reason"]) == (engineer.user.email, "Narrowed down")
    assert second["at"] > first["at"] and second["session_id"] == "s-1" and not second["entries"]
    assert [tuple(change.values()) for change in second["changes"]] == [
        ("title", "Slow", "Slow logins"),
        ("service", "checkout", "auth"),
    ]
    assert "Narrowed down Title: Slow logins Service: checkout auth" in read(web)[0]

    api.post(f"/api/v1/changes/{second['change_id']}/undo/")
    assert history(api)[-1]["changes"][0]["after"] == "Slow"


def test_entries_are_followed_through_corrections_retirement_and_merges(api, web):
    fix = api.file("Slow", fix="Restart")["entries"][0]["id"]
    api.file("Down")
    api.put("/update", {"memory_id": fix, "text": "Restart the pool"})
    api.post(f"/api/v1/memories/{fix}/archive/", {"reason": "Outdated"})
    api.post(f"/api/v1/memories/{fix}/restore/")
    api.post(f"{API}merge/", {"into": "INC-2"})
    api.put("/update", {"memory_id": fix, "text": "Drain the pool"})

    _, *steps = history(api)

    assert [entries(step) for step in steps] == [
        [("corrected", "Restart the pool", None)],
        [("retired", "Restart the pool", None)],
        [("restored", "Restart the pool", None)],
        [("moved_out", "Restart the pool", "INC-2")],
    ]
    assert steps[1]["reason"] == "Outdated"
    merged, _, archived, *_ = read(web)
    assert "Merged into: INC-2" in merged and archived.startswith("Archived an entry")
    assert "Fix moved here from INC-1: Restart the pool" in read(web, 2)[1]


def test_links_and_verdicts_show_on_the_page_in_plain_words(api, web):
    fix = api.file("Slow", fix="Restart")["entries"][0]["id"]
    touched = [{"memory_id": fix, "action": "worked_again"}]
    closeout = {"title": "Slow again", "recurrence_of": ["INC-1"], "touched": touched}
    api.post("/api/v1/closeouts/", closeout)
    api.delete(f"{API}links/INC-2/")

    removed, filed = read(web, 2)

    assert "Link added: recurrence of INC-1" in filed and "Fix worked again: Restart" in filed
    assert "Link removed: recurrence of INC-1" in removed
    assert "Link added: recurred as INC-2" in read(web)[1]


def test_it_outlives_a_deletion_but_not_a_purge(admin):
    cause = admin.file(text="Root cause: The vendor Zebulon leaked it")["entries"][0]["id"]
    admin.delete(API)
    assert history(admin)[-1]["changes"] == [
        {"field": "state", "before": "current", "after": "deleted"}
    ]

    admin.post(f"/api/v1/memories/{cause}/purge/", {})

    assert "Zebulon" not in str(history(admin))
