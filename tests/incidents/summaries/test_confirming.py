import pytest
from bs4 import BeautifulSoup

from incidents.record.places import Texts
from tests.callers import drain
from tests.guards.forms import form_in
from tests.incidents.imports import samples

SYMPTOM = "Checkout returns 502 for every customer."
CAUSE = "The gateway's certificate had expired."
WRONG = "Restarted the pods."
FIX = "Renewed the certificate on the gateway."
NOTES = f"{SYMPTOM} {WRONG} {CAUSE} {FIX} Ana is on leave next week."
INCIDENT, PAGE = "/api/v1/incidents/INC-1/", "/p/shop/incidents/1/source/"


def inferred(**texts):
    return [{"kind": kind, "text": text, "basis": "inferred"} for kind, text in texts.items()]


def file(api, fix=WRONG, notes=NOTES, **fields):
    """As the reader would have split it, whatever its weights."""
    entries = inferred(symptom=SYMPTOM, root_cause=CAUSE, fix=fix)
    return api.file("Checkout is down", entries=entries, prose=[notes], external_id="a", **fields)


def confirm(caller, status=200, **body):
    return caller.post(f"{INCIDENT}summary/confirm/", body, status=status)


def told(api, kind):
    entries = api.get(INCIDENT)["entries"]
    return [(entry["memory"], entry["basis"]) for entry in entries if entry["kind"] == kind]


def standing(api):
    incident = api.get(INCIDENT)
    entries = [(each["id"], each["basis"]) for each in incident["entries"]]
    return incident["title"], incident["status"], incident["outcome"], incident["summary"], entries


def soup(response):
    return BeautifulSoup(response.content, "lxml")


def test_a_confirmed_fix_replaces_the_models_and_becomes_a_known_fix(api, engineer):
    file(api, status="closed")
    drain("embed")
    before = standing(api)
    assert api.recall(SYMPTOM)["recommendation"] != "apply_known_fix"

    done = confirm(engineer, symptom=SYMPTOM, fix=FIX, none=["cause"])

    assert told(api, "symptom") == [(SYMPTOM, "confirmed")]
    assert (told(api, "fix"), told(api, "root_cause")) == ([(FIX, "confirmed")], [])
    assert (done["status"], done["none"], done["summary"]["cause"]) == ("resolved", ["cause"], None)
    assert [each["text"] for each in done["source"]] == [NOTES]
    drain("embed", "summarise")
    assert api.get(INCIDENT)["summary"] == done["summary"]
    assert api.recall(SYMPTOM)["recommendation"] == "apply_known_fix"
    step = api.get(f"{INCIDENT}history/")["results"][-1]
    assert {(each["event"], each["memory"]) for each in step["entries"]} == {
        *(("confirmed", SYMPTOM), ("confirmed", FIX), ("retired", WRONG), ("retired", CAUSE))
    }
    assert {"field": "denied", "before": None, "after": ["cause"]} in step["changes"]

    engineer.post(f"/api/v1/changes/{done['change_id']}/undo/")
    assert standing(api) == before
    file(api, fix=FIX)
    assert told(api, "fix") == [(FIX, "inferred")]


def test_it_outlasts_filing_again_unless_the_words_are_new(api, engineer):
    file(api)
    confirm(engineer, symptom=SYMPTOM, none=["fix"])
    assert api.get(INCIDENT)["status"] == "closed"

    api.file("Checkout is down", entries=inferred(fix=FIX), prose=[NOTES], external_id="a")
    drain("summarise")

    incident = api.get(INCIDENT)
    assert (incident["status"], incident["summary"]["fix"]) == ("closed", None)
    assert (told(api, "symptom"), told(api, "fix")) == ([(SYMPTOM, "confirmed")], [])
    later = "Moved checkout to the new gateway."
    file(api, fix=later, notes=f"{NOTES} {later}")
    assert api.get(INCIDENT)["summary"]["fix"]["text"] == later


def test_a_stated_fact_is_never_retired(api, engineer):
    api.file("Checkout is down", fix=WRONG, prose=[NOTES])
    confirm(engineer, fix=WRONG)
    assert confirm(engineer, fix=FIX)["summary"]["fix"]["text"] == FIX
    assert told(api, "fix") == [(WRONG, "stated"), (FIX, "confirmed")]

    denied = confirm(engineer, none=["fix"])

    assert told(api, "fix") == [(WRONG, "stated")]
    assert (denied["status"], denied["summary"]["fix"]) == ("closed", None)


@pytest.mark.parametrize(
    ("fields", "said", "status"),
    [
        ({"status": "open"}, {"fix": FIX}, "open"),
        ({"outcome": "unresolved"}, {"fix": FIX}, "closed"),
        ({"status": "resolved"}, {"none": ["fix"]}, "resolved"),
    ],
)
def test_a_status_that_someone_stated_stands(api, engineer, fields, said, status):
    api.file("Checkout is down", prose=[NOTES], **fields)
    assert confirm(engineer, **said)["status"] == status


def test_a_wrong_pick_does_not_take_its_words_with_it(api, engineer):
    api.file(entries=inferred(symptom=WRONG, root_cause=SYMPTOM))
    done = confirm(engineer, symptom=SYMPTOM, none=["cause"])
    assert {each["text"] for each in done["source"]} == {WRONG, SYMPTOM}
    assert api.get(INCIDENT)["title"] == SYMPTOM.removesuffix(".")


def test_what_is_refused_changes_nothing(api, engineer):
    file(api, notes=f"{NOTES} It was unsafe to go on. {'word ' * 100}")
    before, version = standing(api), api.get(f"{INCIDENT}summary/")["version"]
    confirm(api, 403, fix=FIX)
    for bad in (
        {},
        {"fix": FIX, "none": ["fix"]},
        {"symptom": SYMPTOM, "fix": "Bought a new gateway."},
        {"fix": "safe to go on"},
        {"fix": "…"},
        {"fix": "word " * 90},
        {"none": ["title"]},
    ):
        confirm(engineer, 400, **bad)
    assert standing(api) == before
    api.post(f"{INCIDENT}entries/", {"gotchas": "Renewing needs a restart"})
    assert confirm(engineer, 409, fix=FIX, version=version)["code"] == "stale_revision"
    api.post(f"{INCIDENT}archive/", {"reason": "Outdated"})
    confirm(engineer, 409, fix=FIX)


def test_the_page_marks_each_quote_and_keeps_a_pick_when_it_has_gone_stale(api, web):
    file(api, notes=f"ana 10:02\n{SYMPTOM}\nbo 10:03\n{WRONG} <b>{CAUSE}</b>\nana 10:09\n{FIX}")
    links = soup(web.get("/p/shop/incidents/1/")).select(".summary .quote a.text")
    assert [link["href"] for link in links] == [f"{PAGE}#{p}" for p in ("fix", "cause", "symptom")]
    page = web.get(PAGE)
    marked = {each["class"][0]: each.text for each in soup(page).select(".line:has(.anchor) mark")}
    assert marked == {"symptom": SYMPTOM, "cause": CAUSE, "fix": WRONG}
    assert not soup(page).select(".line b, .line input[value*='10:0']")
    api.post(f"{INCIDENT}entries/", {"gotchas": "Renewing needs a restart"})

    refused = web.post(PAGE, form_in(page, PAGE) | {"fix": FIX, "cause": ""})

    assert refused.status_code == 409 and told(api, "fix") == [(WRONG, "inferred")]
    assert web.post(PAGE, form_in(refused, PAGE)).url == "/p/shop/incidents/1/"
    assert (told(api, "fix"), told(api, "root_cause")) == ([(FIX, "confirmed")], [])


def test_an_imports_incidents_are_confirmed_one_after_another(api, engineer, web):
    file(api)
    texts = {f"{n}.md": f"# Outage {n}\n\nDate: 2025-03-0{n}\n\n{NOTES}" for n in (1, 2)}
    texts["typed.csv"] = "Title,Date,Cause,Fix\nMail is slow,2025-03-14,A full disk,Freed space\n"
    batch = samples.upload(engineer, texts)["id"]
    drain("import", "summarise")
    queue = f"/p/shop/incidents/unconfirmed/?queue={batch}"
    assert queue in web.get(f"/p/shop/imports/{batch}/").text

    address = soup(web.get(queue, headers={"HX-Request": "true"})).select_one(".primary")["href"]
    for _ in range(2):
        address = web.post(address, form_in(web.get(address), address.partition("?")[0])).url

    assert address == queue and "Nothing is left" in web.get(queue).text
    assert [each["label"] for each in api.get("/api/v1/unconfirmed/")["results"]] == ["INC-1"]

    confirmed = api.get("/api/v1/incidents/", title="Outage 1")["results"][0]
    samples.upload(engineer, {"1.md": texts["1.md"].replace("Ana is on", "Bo is on")})
    drain("import", "summarise")
    again = api.get(f"/api/v1/incidents/{confirmed['id']}/")
    assert "Bo is on leave" in str(again["entries"]) and again["summary"] == confirmed["summary"]


def test_the_audit_offers_those_that_are_often_recalled(api, web):
    file(api)
    drain("embed")
    queue = "/p/shop/incidents/unconfirmed/?queue=recalled"
    assert queue in web.get("/p/shop/audit/").text
    for _ in range(3):
        assert not web.get(queue, headers={"HX-Request": "true"}).text.strip()
        api.recall(SYMPTOM)
    assert f"{PAGE}?queue=recalled" in web.get(queue, headers={"HX-Request": "true"}).text


def test_a_quote_is_found_through_a_change_of_markup_and_a_cut():
    texts = ["We **raised** the Straße\nlimit.", "It held. Later it broke."]
    places = Texts(texts).places_of("raised the Straße limit. It held. … it broke…")
    found = [texts[place.entry][place.start : place.end] for place in places]
    assert found == ["raised** the Straße\nlimit", "It held.", "it broke"]
    assert Texts(texts).places_of("It held. … it healed") == []
