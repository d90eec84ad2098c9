import json
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.utils import timezone

from incidents.runbooks.markup import as_html
from memory.models import Memory
from memory.text.runbooks import outline_of
from tests.callers import Caller, drain
from tests.incidents.runbooks.samples import LEDGER, RESTART, listed, text_of, write

SLOTS = "FATAL: remaining connection slots are reserved"


def test_it_keeps_its_text_and_is_neither_an_incident_nor_a_fact(api):
    assert (write(api)["label"], text_of(api, "RB-1")) == ("RB-1", LEDGER)

    assert api.get("/api/v1/incidents/")["count"] == api.get("/list")["count"] == 0
    assert api.search(SLOTS)["results"] == []
    stats = api.get("/api/v1/stats/")
    assert (stats["sessions"], stats["facts"]) == (0, 0)


@pytest.mark.parametrize("view", ["brief", "full"])
def test_recall_gives_the_steps_of_the_problem_that_matched(api, pool, view):
    write(api)
    drain("embed")

    found = api.recall(SLOTS, view=view)
    [match] = found["runbooks"]
    assert (match["section"], match["text"]) == ("LedgerTooManyConnections › Mitigation", RESTART)
    assert match["url"].endswith("/runbooks/1/#s-mitigation")
    assert (found["recommendation"], found["known_fix"]) == ("review_suggestions", None)
    [other] = api.recall("WAL segments eat up the volume, replication slot", view=view)["runbooks"]
    assert "pg_drop_replication_slot" in other["text"]
    nothing = api.recall("the label printer is out of ribbon", view=view)
    assert (nothing["runbooks"], nothing["recommendation"]) == ([], "no_match")


def test_runbooks_neither_crowd_out_an_incident_nor_lower_its_score(api, pool):
    def recall():
        drain("embed")
        return api.recall("Checkout answers 503 with QueuePool limit reached", limit=1)

    [alone] = recall()["incidents"]
    for number in range(25):
        write(api, title=f"Checkout 503 QueuePool limit reached {number}", text="1. Look at it")
    found = recall()
    assert [(hit["label"], hit["score"]) for hit in found["incidents"]] == [
        ("INC-1", alone["score"])
    ]
    assert (found["recommendation"], len(found["runbooks"])) == ("apply_known_fix", 2)


def test_an_alerts_name_leads_to_the_runbook_of_its_service(api):
    for service in ("cart", "mail"):
        write(
            api, title="Errors", text=f"1. Call {service}", services=[service], alerts="HighErrors"
        )
    write(api, alerts=["LedgerTooManyConnections"])
    drain("embed")

    def steps(query, **filters):
        return [match["text"] for match in api.recall(query, **filters)["runbooks"]]

    assert steps("mail\nHighErrors: 9% fail") == ["1. Call mail"]
    assert steps("high_errors", service="cart") == ["1. Call cart"]
    assert steps("[FIRING:1] LedgerTooManyConnections") == [RESTART]
    assert steps("LedgerCertificateExpiring on the ledger database") == []
    assert steps("HighErrors", kind="fix") == []


def test_an_edit_is_merged_kept_in_history_and_undone_whole(api):
    first = write(api, alerts=["Old"])
    edit = {"text": "1. Call the vendor", "alerts": ["New"], "revision": 1}
    edited = api.patch("/api/v1/runbooks/RB-1/", edit)
    assert (edited["title"], edited["services"]) == ("Ledger database", ["ledger-db"])
    assert api.recall(SLOTS)["runbooks"] == []
    assert api.patch("/api/v1/runbooks/RB-1/", edit, status=409)["code"] == "stale_revision"
    assert api.get(f"/api/v1/memories/{first['id']}/history/")["count"] == 2

    api.post(f"/api/v1/changes/{edited['change_id']}/undo/")
    assert (text_of(api, 1), listed(api)[0]["alerts"]) == (LEDGER, ["Old"])


def test_a_correction_of_one_section_cannot_replace_the_whole(api):
    refusal = api.put("/update", {"memory_id": write(api)["id"], "text": "1. Wait"}, status=400)
    assert "whole runbook" in refusal["detail"]
    assert text_of(api, "RB-1") == LEDGER


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"text": "1. Wait"}, "title"),
        ({"text": "# Only a title"}, "text"),
        ({"title": "A"}, "text"),
    ],
)
def test_half_a_runbook_is_refused(api, body, field):
    assert api.post("/api/v1/runbooks/", body, status=400)["detail"].startswith(field)
    assert not Memory.objects.exists()


def test_a_retired_runbook_is_out_of_recall_until_it_is_restored(api):
    write(api, alerts=["LedgerDown"])
    for retire in (lambda path: api.post(f"{path}archive/"), api.delete):
        retire("/api/v1/runbooks/RB-1/")
        assert listed(api) == api.recall("LedgerDown")["runbooks"] == []
        api.post("/api/v1/runbooks/RB-1/restore/")
        assert api.recall("LedgerDown")["runbooks"]


def test_one_that_nobody_reviews_comes_up_in_the_audit(lead):
    old, _ = write(lead), write(lead, title="Fresh")
    Memory.objects.filter(pk=old["id"]).update(occurred_at=timezone.now() - timedelta(days=200))
    assert [each["label"] for each in listed(lead, stale=True) if each["stale"]] == ["RB-1"]

    [item] = lead.post("/api/v1/audits/")["items"]
    assert (item["memory"]["id"], item["reasons"][0]["code"]) == (old["id"], "stale_runbook")
    lead.post(f"/api/v1/audit-items/{item['id']}/answer/", {"action": "confirm"})
    assert listed(lead, stale=True) == []


def test_a_fix_that_has_worked_three_times_offers_to_become_one(api, web, pool):
    fix = pool["of"]["fix"]
    again = {"title": "Again", "touched": [{"memory_id": fix["id"], "action": "worked_again"}]}
    assert api.post("/api/v1/closeouts/", again)["notices"] == []
    assert api.get("/api/v1/runbook-offers/")["results"] == []
    assert "runbooks/new/" in api.post("/api/v1/closeouts/", again)["notices"][0]
    assert "Make it a runbook" in web.get(f"/p/shop/facts/{fix['id']}/runbook/").text

    [offer] = api.get("/api/v1/runbook-offers/")["results"]
    assert (offer.pop("worked_count"), offer["services"]) == (3, ["checkout"])
    assert f"## Fix\n\n{fix['memory']}\n\n## Ruled out\n\n- Redis (load normal)" in offer["text"]
    api.post("/api/v1/runbooks/", offer)
    assert api.get("/api/v1/runbook-offers/")["results"] == []
    assert "Runbook RB-1" in web.get(f"/p/shop/facts/{fix['id']}/runbook/").text


def test_a_brief_reply_keeps_to_its_size_beside_long_runbooks(api):
    steps = "\n".join(
        f"{n}. Check the 连接池 of the checkout host number {n}" for n in range(1, 200)
    )
    for number in range(5):
        api.file(f"Checkout pool {number}", fix="Grow it. " * 60, root_cause="It is small. " * 40)
        write(api, title="Checkout pool", text=steps)
    reply = api.recall("Checkout pool", view="brief", limit=5)
    assert len(reply["incidents"]) == 5 and reply["runbooks"][0]["is_cut"]
    assert len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode()) <= 10_000


def test_an_excerpt_ends_with_a_whole_step():
    step = "1. Drain it:\n   ```sh\n   kubectl drain node \\\n\n     --force\n   ```\n"
    outline = outline_of(f"# Nodes\n\n## Steps\n\n{step * 100}")
    text, is_cut = outline.excerpt(outline.fitting(()))
    assert is_cut and text and f"{text}\n" == step * text.count("Drain")


def test_a_numbered_step_is_shown_with_those_before_it():
    outline = outline_of("# Move\n\n## 1. Pause writes\nPause.\n\n## 2. Promote\nPromote.")
    assert outline.excerpt(outline.fitting(("2. Promote",)))[0].startswith("## 1. Pause")


def test_markup_in_a_runbook_stays_text_and_nothing_is_fetched():
    text = (
        "<script>alert(1)</script> [a](javascript:alert(1)) [b](../b.md) ![c](https://x.example/c)"
        "\n\n| r |\n|--:|\n| 1 |\n\n```\n</code><img src=x>\n```"
    )
    page = BeautifulSoup(as_html(text, base="https://git.example/docs/ops/a.md"), "lxml")
    assert not page.select("script, img, [style]")
    addresses = [link["href"] for link in page.select("a")]
    assert addresses == ["https://git.example/docs/b.md", "https://x.example/c"]
    assert page.code.text == "</code><img src=x>"


def test_another_project_gets_none(api, outsider):
    write(api, alerts=["LedgerDown"])
    assert Caller.agent(outsider.project).recall("LedgerDown")["runbooks"] == []
    outsider.get("/api/v1/runbooks/RB-1/", status=404)


def test_a_stale_edit_of_the_alerts_alone_is_refused(api):
    edit = {"alerts": ["LedgerDown"], "revision": write(api)["revision"]}
    api.patch("/api/v1/runbooks/RB-1/", edit)
    api.patch("/api/v1/runbooks/RB-1/", edit | {"alerts": ["LedgerSlow"]}, status=409)


def test_a_fix_that_is_one_long_script_is_shown_whole(api):
    script = "```\n" + "\n".join(f"drain --node worker-{n} --grace 30" for n in range(60)) + "\n```"
    write(api, text=f"## Fix\n\n{script}", alerts=["NodesStuck"])
    [match] = api.recall("NodesStuck")["runbooks"]
    assert script in match["text"] and not match["is_cut"]
