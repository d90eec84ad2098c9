from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from memory.models import Finding, Memory, Thread
from precedent.erasure import purge as purging
from tests.databases import everything_stored
from tests.incidents.imports import samples


def purge(admin, fact, **options):
    return admin.post(f"/api/v1/memories/{fact['id']}/purge/", {"reason": "Private"}, **options)


def places(reply):
    return {place["place"]: place["count"] for place in reply["places"]}


def entry(incident, kind):
    return next(each for each in incident["entries"] if each["kind"] == kind)


def test_a_line_of_it_stays_in_an_unrelated_attempt(api, admin):
    note = api.add("Fail over by hand:\npayments-db-01\nthen page the owner")
    api.file("Checkout is slow")
    tried = {"symptom": "Timeouts", "outcome": "failed", "host": "payments-db-01"}
    api.post("/api/v1/incidents/INC-1/attempts/", tried)

    reply = purge(admin, note)

    assert api.get("/api/v1/incidents/INC-1/attempts/")["results"][0]["host"] == "payments-db-01"
    assert places(reply) == {"attempts": 1}
    assert reply["places"][0]["examples"][0]["url"].endswith("/p/shop/incidents/1/")


def test_a_short_fact_goes_from_its_own_place_and_from_no_title_or_neighbour(api, admin):
    text = "Ruled out: DNS\nFix: flush the DNS cache"
    filed = api.file("DNS outage in the shop", text=text, external_id="a")

    reply = purge(admin, entry(filed, "ruled_out"))

    for _ in ("after the purge", "after filing it again"):
        thread = Thread.objects.get()
        assert thread.title == "DNS outage in the shop"
        assert thread.filed_text == "Ruled out: [purged]\nFix: flush the DNS cache"
        api.file("DNS outage in the shop", text=text, external_id="a")
    assert reply["also_in"] == [entry(filed, "fix")["id"]]
    assert places(reply) == {"facts": 1, "incidents": 1}


def test_a_title_that_was_there_first_was_not_taken_from_it(api, admin):
    filed = api.file("DNS", status="open")
    purge(admin, api.add("DNS", "hypothesis", conversation_id=filed["id"]))
    assert Thread.objects.get().title == "DNS"


def decide(lead, type, kept, other):
    pair = {"type": type, "memory_ids": [kept["id"], other["id"]]}
    lead.post("/api/v1/findings/", pair)
    finding = Finding.objects.get(status="open")
    decision = {"action": "keep", "keep": kept["id"], "finding_ids": [str(finding.pk)]}
    lead.post("/api/v1/decisions/", decision)


def test_its_duplicates_and_earlier_forms_go_and_what_it_overruled_is_named(api, admin):
    first = api.add("Zanzibar may send 40 requests a second")
    fact = api.add("Zanzibar may send 50 requests a second", supersedes=first["id"])
    twin = api.add("The rate limit of Zanzibar is fifty", topics=["zanzibar"])
    rival = api.add("Zanzibar may send 900 requests a second")
    decide(admin, "duplicate", fact, twin)
    decide(admin, "contradiction", fact, rival)

    reply = purge(admin, fact)

    assert sorted(reply["copies"]) == sorted([first["id"], twin["id"]])
    assert [str(each.pk) for each in Memory.objects.filter(purged=False)] == [rival["id"]]
    assert places(reply) == {"facts": 1}
    assert rival["id"] in reply["places"][0]["examples"][0]["url"]
    assert "zanzibar" not in str(reply).lower()
    assert purge(admin, rival)["places"] == [] and not everything_stored("zanzibar")


def test_the_copies_of_a_reused_fix_go_whether_or_not_it_worked(api, admin):
    fix = entry(api.file("Locked out", fix="Unlock the Zanzibar tenant"), "fix")
    api.file("Locked out again")
    attempts, tried = "/api/v1/incidents/INC-2/attempts/", {"reused_fix": fix["id"]}
    for outcome in ("failed", "resolved"):
        api.post(attempts, tried | {"symptom": "No sign-in", "outcome": outcome})
    api.post(attempts, tried | {"symptom": "Again", "outcome": "failed", "fix": "Unlock them all"})

    assert len(purge(admin, fix)["copies"]) == 2

    assert not everything_stored("zanzibar") and "Unlock them all" in str(api.get(attempts))


def test_it_goes_from_a_staged_import_of_its_own_incident_only(admin):
    row = "Id,Title,Fix\n{},Mail bounces,Call Zanzibar Holdings\n"
    samples.upload(admin, {"a.csv": row.format("OPS-1")})
    for key in ("OPS-1", "OPS-2"):
        samples.upload(admin, {"a.csv": row.format(key)}, preview=True)

    reply = purge(admin, entry(admin.get("/api/v1/incidents/INC-1/"), "fix"))

    left = everything_stored("zanzibar").splitlines()
    assert left and all("OPS-2" in row for row in left)
    assert places(reply) == {"imports": 1}


def test_a_repeated_request_gets_the_first_report_which_quotes_nothing(api, admin):
    fact = api.add("Zanzibar Holdings cannot sign in")
    api.search("why is zanzibar locked out")
    first, again = (purge(admin, fact, headers={"Idempotency-Key": "k"}) for _ in range(2))
    assert first == again and places(first) == {"log": 1}
    assert everything_stored("zanzibar").startswith("memory_access")


def test_the_page_names_what_remains_and_leads_on_to_erasing(api, admin):
    alone, shared = api.add("The rota is in the wiki"), api.add("Jo Bloggs broke the build")
    api.file("Jo Bloggs is locked out")
    browser, reason = admin.browser, {"reason": "Private"}

    page = browser.post(f"/p/shop/facts/{shared['id']}/purge/", reason)

    assert "some of its words remain" in page.text and "Bloggs" not in page.text
    assert "/p/shop/incidents/1/" in page.text and "/p/shop/settings/erase/" in page.text
    page = browser.post(f"/p/shop/facts/{alone['id']}/purge/", reason, follow=True)
    assert "found nowhere else" in page.text


@pytest.mark.django_db(transaction=True)
def test_an_edit_gets_through_while_it_searches_and_is_purged_too(api, admin, monkeypatch):
    fact, scan = api.add("Zanzibar cannot sign in"), purging.scan

    def edit():
        api.patch(f"/api/v1/memories/{fact['id']}/", {"text": "Quixote cannot sign in"})
        connection.close()

    def scan_beside_a_writer(*arguments):
        found = scan(*arguments)
        pool.submit(edit).result(timeout=10)
        return found

    monkeypatch.setattr(purging, "scan", scan_beside_a_writer)
    with ThreadPoolExecutor(1) as pool:
        purge(admin, fact, headers={"Idempotency-Key": "k"})

    assert Memory.objects.get().revision == 3 and not everything_stored("cannot sign")
