from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from incidents.models import Reading
from memory.models import Embedding, Finding, Memory, Passage, Service, Thread
from memory.review.scope import texts_digest
from memory.search.keywords.mirror import current_corpus
from memory.text.normalise import fingerprint
from precedent.erasure import actions, records
from tests.callers import Caller, drain
from tests.databases import everything_stored

ERASURES, PAGE = "/api/v1/erasures/", "/p/shop/settings/erase/"
NAME = "Zanzibar Holdings"


def erase(admin, text=NAME, **options):
    reply = admin.post(ERASURES, {"text": text, "confirm": True}, **options)
    assert reply["erased"] and reply["left"] == []
    return reply


def test_a_preview_shows_each_place_and_neither_changes_nor_keeps_anything(api, admin):
    fact = api.add("Ann is planning the failover", topics=["ann"])
    api.patch(f"/api/v1/memories/{api.add('Ask Ann first')['id']}/", {"text": "Ask first"})
    api.search("who is ANN")
    before = everything_stored("ann")

    reply = admin.post(ERASURES, {"text": "Ann"}, headers={"Idempotency-Key": "k"})

    assert everything_stored("ann") == before and not reply["erased"]
    counts = {place["place"]: place["count"] for place in reply["places"]}
    assert counts == {"facts": 1, "history": 1, "log": 1} and reply["count"] == 3
    assert reply["places"][0]["examples"][0]["url"].endswith(f"/facts/{fact['id']}/")
    excerpt = reply["places"][2]["examples"][0]["excerpt"]
    assert excerpt == {"before": "who is ", "found": "ANN", "after": ""}


@pytest.mark.parametrize("text", ["", "Al", " a-b ", "!!!!", "x" * 4001, "Ann\0"])
def test_a_text_that_is_too_short_or_too_long_is_refused(admin, text):
    assert admin.post(ERASURES, {"text": text, "confirm": True}, status=400)["field"] == "text"


def test_nothing_brings_it_back_and_the_fact_keeps_its_standing(api, admin):
    filed = api.file(f"{NAME} is locked out", fix=f"Unlock the tenant of {NAME} by hand")
    fix = filed["entries"][0]["id"]
    path, then = f"/api/v1/memories/{fix}/", timezone.now().isoformat()
    admin.put("/update", {"memory_id": fix, "text": "Unlock zanzibar-holdings by script"})
    admin.post(f"{path}verify/")
    other = api.add(f"Ask {NAME}", topics=[NAME], metadata={NAME: 1, "id": 481516})
    edit = admin.put("/update", {"memory_id": other["id"], "text": "The rota is in the wiki"})
    drain("embed")
    assert "zanzibar" in current_corpus(api.project.pk)
    old = set(Embedding.objects.filter(passage__thread=filed["id"]).values_list("passage"))

    erase(admin, headers={"X-Session-Id": NAME, "Idempotency-Key": "k"})
    erase(admin, "481516")

    now = Memory.objects.get(pk=fix)
    assert (now.text, now.state) == ("Unlock [erased] by script", "current") and now.verified_at
    assert now.first_fingerprint == fingerprint("fix", "Unlock the tenant of [erased] by hand")
    assert Memory.objects.get(pk=other["id"]).metadata == {"[erased]": 1, "id": "[erased]"}
    assert "zanzibar" not in current_corpus(api.project.pk)
    assert old and not Embedding.objects.filter(passage__in=[pk for (pk,) in old]).exists()
    drain("embed")
    assert not Passage.objects.exclude(text="").filter(embeddings=None).exists()
    assert "tenant of [erased] by hand" in str(api.search("unlock the tenant", as_of=then))
    admin.post(f"{path}history/1/restore/")
    admin.post(f"/api/v1/changes/{edit['change_id']}/undo/")
    assert Memory.objects.get(pk=fix).text == "Unlock the tenant of [erased] by hand"
    assert Memory.objects.get(pk=other["id"]).text == "Ask [erased]"
    assert not everything_stored("zanzibar") and not everything_stored("holding")


def test_an_edit_of_what_was_read_before_is_refused(api, admin):
    fact = api.add(f"{NAME} is slow")
    erase(admin)
    edit = {"text": f"{NAME} is very slow", "revision": 1}
    api.patch(f"/api/v1/memories/{fact['id']}/", edit, status=409)


def test_ids_and_services_that_differed_stay_apart(api, admin):
    for name in ("Zanzibar Holdings", "zanzibar_holdings"):
        api.add("It is slow", conversation_id=name, user_id=name, service=f"{name}-api")
    api.add("It is down", service="Zanzibar.Holdings-api")

    erase(admin)

    assert not everything_stored("zanzibar")
    assert len(set(Thread.objects.values_list("conversation_id"))) == 2
    assert len(set(Memory.objects.values_list("user_id"))) == 3
    found = [api.get("/list", service=each.name)["count"] for each in Service.objects.all()]
    assert sorted(found) == [1, 2]


def test_what_rested_on_the_old_wording_follows(api, admin):
    pair = [api.add(f"{NAME} may send {n} requests")["id"] for n in (5, 9)]
    admin.post("/api/v1/findings/", {"type": "contradiction", "memory_ids": pair})
    decision = {"action": "both_true", "finding_ids": [str(Finding.objects.get().pk)]}
    admin.post("/api/v1/decisions/", decision)
    filed = api.file("Locked out", fix=f"Unlock {NAME}")
    Reading.objects.create(incident_id=filed["id"], project=api.project)
    task = api.post("/api/v1/incidents/INC-1/follow-ups/", {"text": "Call", "owner": NAME})
    moved = api.patch(f"/api/v1/follow-ups/{task['id']}/", {"owner": f"Jo at {NAME}"})

    erase(admin)

    finding = Finding.objects.get()
    assert finding.dismissed_texts == texts_digest(finding.first, finding.second)
    assert not Reading.objects.exists()
    api.post(f"/api/v1/changes/{moved['change_id']}/undo/")
    assert api.get(f"/api/v1/follow-ups/{task['id']}/")["owner"] == "[erased]"


def test_a_secret_that_slipped_through_is_erased_as_it_was_sent(api, admin):
    secret = "ghp_" + "Zq8Lm2Xv7Rt4Kp9Wn3Bd6Hs1Jc5Fy0Ga2Ue7"
    Memory.objects.filter(pk=api.add("The token")["id"]).update(text=f"The token is {secret}.")
    assert erase(admin, secret)["count"] == 1
    assert Memory.objects.get().text == "The token is [erased]."


def test_the_report_names_the_backups_and_accounts_that_remain(admin, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (tmp_path / "backups").mkdir()
    (tmp_path / "backups/precedent-backup-1.zip").touch()
    admin.add("A remark")

    remains = {each["what"]: each["items"] for each in erase(admin, admin.user.email)["remains"]}

    assert remains["backups"] == ["precedent-backup-1.zip"]
    assert remains["accounts"] == ["It is in a member's name or address."]
    assert remains["admin_log"]
    tables = {row.split()[0] for row in everything_stored(admin.user.email).splitlines()}
    assert tables == {"auth_user", "accounts_adminlogentry"}


def test_a_restricted_incident_is_erased_from_but_only_by_a_person(project, admin):
    admin.file(f"{NAME} was breached", fix=f"Rotate the keys of {NAME}", restricted=True)
    Caller.agent(project, "admin").post(ERASURES, {"text": NAME}, status=403)
    erase(admin)
    assert not everything_stored("zanzibar")


def test_an_interrupted_erasure_is_finished_by_the_next(api, admin, monkeypatch):
    api.add("It is slow", service="zanzibar-holdings")
    with monkeypatch.context() as patched:
        patched.setattr(actions, "rewrite_records", lambda *_: 1 / 0)
        admin.client.raise_request_exception = False
        admin.post(ERASURES, {"text": NAME, "confirm": True}, status=500)
    assert everything_stored("zanzibar").startswith("memory_passage")
    erase(admin)
    assert not everything_stored("zanzibar")


@pytest.mark.django_db(transaction=True)
def test_a_writer_gets_through_meanwhile_and_loses_nothing(api, admin, monkeypatch):
    facts = sorted(api.add(f"{NAME} has {n} seats")["id"] for n in (1, 2))
    rewrite, meanwhile = records._rewrite_facts, [f"/api/v1/memories/{facts[1]}/"]

    def write(path):
        api.patch(path, {"text": f"{NAME} has no seats"})
        api.add(f"{NAME} called")
        connection.close()

    def after_the_first_batch(*batch):
        rewrite(*batch)
        if meanwhile:
            pool.submit(write, meanwhile.pop()).result(timeout=10)

    monkeypatch.setattr(records, "FACTS_AT_ONCE", 1)
    monkeypatch.setattr(records, "_rewrite_facts", after_the_first_batch)
    with ThreadPoolExecutor(1) as pool:
        erase(admin, headers={"Idempotency-Key": "k"})

    assert Memory.objects.get(pk=facts[1]).text == "[erased] has no seats"
    assert Memory.objects.count() == 3 and not everything_stored("zanzibar")


def test_the_page_previews_then_erases_and_keeps_the_text_nowhere(api, admin):
    api.add(f"<b>{NAME}</b> is slow")
    browser = admin.browser
    assert browser.post(PAGE, {"text": "Z"}).status_code == 400

    preview = browser.post(PAGE, {"text": NAME})

    assert f"&lt;b&gt;<mark>{NAME}</mark>" in preview.text and "data-draft" not in preview.text
    assert "no-store" in preview["Cache-Control"] and everything_stored(NAME)
    done = browser.post(PAGE, {"text": NAME, "confirm": "true"})
    assert "Erased from 1 record." in done.text and "Backups" in done.text
    assert "Zanzibar" not in done.text and not everything_stored("zanzibar")
