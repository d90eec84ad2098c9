"""Which cause and fix an answer leads with. Readings are set here, so that no model decides."""

import json

import pytest

from incidents.models import Incident, Reading
from incidents.recall import pages
from incidents.record.summary import wording_of
from memory.models import Memory
from tests.callers import GROUPING, drain

SYMPTOM = "Thumbnailer workers are stuck and the resize queue grows"
TEMPLATE = "Describe here what caused the incident and why"
REMEDY = "We purged the corrupt TIFF from the queue."


def read_as(incident, doubted=(), **quotes):
    """As if the reader had chosen these words for each kind, and doubted those facts."""
    facts = list(Memory.objects.filter(thread=incident["id"]))
    places = {
        kind: [[str(f.pk), f.text.index(words), f.text.index(words) + len(words)]]
        for kind, words in quotes.items()
        for f in facts
        if words in f.text
    }
    Reading.objects.update_or_create(
        incident=Incident.objects.get(pk=incident["id"]),
        defaults={
            "project": facts[0].project,
            "wordings": {str(fact.pk): wording_of(fact) for fact in facts},
            "places": places,
            "doubted": [str(fact.pk) for fact in facts if fact.text in doubted],
        },
    )


def file(api, *entries, title="Thumbnailer stuck", **fields):
    told = [{"kind": kind, "text": text} for kind, text in (("symptom", SYMPTOM), *entries)]
    return api.file(title, entries=told, status="resolved", service="media", **fields)


def page_for(web, query, **fields):
    return web.post("/p/shop/", {"q": query, **fields}, headers={"HX-Request": "true"}).text


def size(reply):
    return len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode())


def test_a_fix_inferred_from_a_note_leads_and_is_not_recommended(api, web):
    alerting = "Add a pager rule for dead letters in Grafana"
    incident = file(api, ("fix", alerting), ("note", f"Ana was paged at nine. {REMEDY}"))
    drain("embed")
    read_as(incident, fix=REMEDY)

    for view in ("full", "brief"):
        reply = api.recall(SYMPTOM, view=view)
        fix = reply["incidents"][0]["summary"]["fix"]
        assert (reply["recommendation"], reply["known_fix"]) == ("review_suggestions", None)
        assert (fix["text"], fix["basis"]) == (REMEDY, "inferred")
    first = api.recall(SYMPTOM)["briefing"]["fixes_that_worked"][0]
    assert (first["text"], first["basis"], first["count"]) == (REMEDY, "inferred", 1)
    page = page_for(web, SYMPTOM)
    assert page.index("corrupt TIFF") < page.index("Inferred") < page.index("pager rule")
    assert "leading good" not in page and "highlighted" not in page
    timeline = api.post("/api/v1/digest/", {"service": "media", "format": "timeline"})["text"]
    assert f"  Cause: not recorded\n  Fix: {REMEDY} (inferred)" in timeline
    assert f"Fix: {REMEDY} (inferred)" in api.get("/api/v1/recap/")["text"]

    asked_for = api.recall(alerting)
    assert asked_for["known_fix"]["memory"] == alerting
    assert asked_for["incidents"][0]["summary"]["fix"]["text"] == alerting


def test_a_dismissed_fact_is_no_cause_or_fix_anywhere(api, web):
    aside = "Our maintainer is on leave until March"
    incidents = [file(api, ("root_cause", TEMPLATE), ("fix", aside)) for _ in range(2)]
    drain("embed")
    for incident in incidents:
        read_as(incident, doubted=[TEMPLATE, aside])

    reply = api.recall(SYMPTOM)
    assert reply["known_fix"] is None
    assert reply["briefing"]["likely_causes"] == reply["briefing"]["fixes_that_worked"] == []
    assert {entry["kind"] for entry in reply["incidents"][0]["entries"]} == {"symptom", "note"}
    for view in ("full", "brief"):
        assert api.search(aside, view=view)["results"][0]["kind"] == "note"
        assert api.search(aside, view=view, kind="fix")["results"] == []
    assert api.post("/api/v1/digest/", {"service": "media"})["sections"] == []
    assert api.get("/api/v1/dashboard/")["without_closeout_count"] == 2
    service = api.get("/api/v1/services/")["results"][0]["id"]
    for page in (page_for(web, SYMPTOM), web.get(f"/p/shop/services/{service}/").text):
        assert aside not in page and TEMPLATE not in page
    stored = api.get("/api/v1/incidents/INC-1/")
    assert [e["kind"] for e in stored["entries"] if e["id"] in stored["dismissed_ids"]] == [
        "root_cause",
        "fix",
    ]


def test_a_long_fix_appears_as_its_quote(api, web):
    incident = file(api, ("fix", "We read one dashboard after another. " * 40 + REMEDY))
    drain("embed")
    read_as(incident, fix=REMEDY)

    reply = api.recall(SYMPTOM)
    assert reply["known_fix"]["quote"]["text"] == REMEDY
    assert reply["briefing"]["fixes_that_worked"][0]["text"] == REMEDY
    assert api.recall(SYMPTOM, view="brief")["known_fix"]["memory"] == REMEDY
    assert "one dashboard" not in page_for(web, SYMPTOM)


def test_of_several_fixes_the_one_that_fits_leads(api, web):
    tries = {
        "Login fails with an expired signing certificate": ("Nobody renewed it", "Renew it"),
        "Image uploads are refused with 413 too large": ("The proxy caps bodies", "Lift the cap"),
    }
    attempts = [
        {"symptom": symptom, "diagnosis": cause, "fix": fix, "outcome": "resolved"}
        for symptom, (cause, fix) in tries.items()
    ]
    api.file("A bad release", attempts=attempts)
    file(api, ("fix", "Drain the node"), ("fix", "Give the thumbnailer workers a timeout"))
    drain("embed")

    for symptom, (cause, fix) in tries.items():
        for view in ("full", "brief"):
            reply, found = api.recall(symptom, view=view), api.search(symptom, view=view)
            for incident in (reply["incidents"][0], found["results"][0]["incident"]):
                assert [incident["summary"][p]["text"] for p in ("cause", "fix")] == [cause, fix]
            assert reply["known_fix"]["memory"] == found["known_fix"]["memory"] == fix
        page = page_for(web, symptom)
        assert min(("Renew it", "Lift the cap"), key=page.index) == fix
    assert api.recall(SYMPTOM)["known_fix"]["memory"] == "Give the thumbnailer workers a timeout"
    assert (
        api.recall("drain the node")["incidents"][0]["summary"]["fix"]["text"] == "Drain the node"
    )


def test_incidents_that_share_a_fix_do_not_compete(api):
    file(api, ("fix", "Drain the node"))
    file(api, ("fix", "Drain the node"), ("fix", "Give the thumbnailer workers a timeout"))
    drain("embed")
    assert api.recall(SYMPTOM)["recommendation"] == "apply_known_fix"


def test_a_closer_match_that_ended_otherwise_holds_back_a_known_fix(api, settings):
    settings.STRONG_MATCH = 0.65
    api.file("Thumbnailer workers hang", fix="Drain a node")
    closer = file(api, ("note", REMEDY), title=SYMPTOM)
    drain("embed")
    assert api.recall(SYMPTOM)["known_fix"]["memory"] == "Drain a node"
    read_as(closer, fix=REMEDY)
    assert api.recall(SYMPTOM)["recommendation"] == "review_suggestions"


def test_a_briefing_tells_a_fix_that_also_failed_once(api):
    file(api, ("fix", "Restart the workers"))
    file(api, ("ruled_out", "Restart the workers"), ("ruled_out", "A full disk"))
    file(api, ("ruled_out", "Tried to restart the workers, no change"), ("fix", "Purge the queue"))
    drain(*GROUPING)

    briefing = api.recall(SYMPTOM)["briefing"]
    tallies = {each["text"]: each["tally"] for each in briefing["fixes_that_worked"]}
    assert tallies["Restart the workers"] == "worked once, failed once"
    assert [each["text"] for each in briefing["dead_ends"]] == ["A full disk"]


def test_a_match_in_a_note_shows_that_note(api, web):
    note = "The vendor's status page showed libvips segfaults in Frankfurt"
    file(api, ("fix", REMEDY), ("note", note))
    drain("embed")

    for view in ("full", "brief"):
        assert api.recall("libvips segfaults", view=view)["incidents"][0]["matched"]["text"] == note
    assert "in Frankfurt" in page_for(web, "libvips segfaults")


def test_a_timeline_leads_with_the_known_fix_and_says_when_it_was_cut(api, web, monkeypatch):
    file(api, occurred_at="2025-01-10")
    file(api, occurred_at="2025-02-10")
    file(api, ("fix", REMEDY), occurred_at="2025-03-10")
    drain("embed")

    page = page_for(web, SYMPTOM, view="timeline")
    assert page.index("corrupt TIFF") < page.index("3 matching incidents")
    monkeypatch.setattr(pages, "TIMELINE_ROWS", 2)
    assert "The 2 closest matches" in page_for(web, SYMPTOM, view="timeline")


@pytest.mark.parametrize("filler", ["and then more words ", "然后我们又查了日志 and "])
def test_five_brief_incidents_fit_10_kb(api, settings, filler):
    settings.STRONG_MATCH = settings.WEAK_MATCH = 0.1  # Embedding all this would take long.

    def long(opening, length=500):
        return f"{opening} {filler * 1000}"[:length]

    for number in range(5):
        told = [(kind, long(f"{kind} {n}")) for kind in ("ruled_out", "gotcha") for n in range(4)]
        told += [("root_cause", long("A bad file")), ("fix", long("Purge the queue", 13_000))]
        file(
            api, *told, title=long(f"Thumbnailer stuck {number}", 190), external_id=f"OPS-{number}"
        )

    reply, found = (ask(SYMPTOM, view="brief", limit=5) for ask in (api.recall, api.search))
    assert len(reply["incidents"]) == len(found["results"]) == 5
    assert max(size(reply), size(found)) <= 10_000
    assert reply["known_fix"]["memory"] == reply["incidents"][0]["summary"]["fix"]["text"]
    for hit in reply["incidents"]:
        assert hit["summary"]["fix"]["text"].startswith("Purge the queue")
        assert len(hit["dead_ends"]) + len(hit["warning_signs"]) + hit["left_out"] == 8


def test_a_full_reply_grows_in_step_with_an_incidents_fixes(api):
    sizes = []
    for count in (50, 200):
        fixes = [("fix", f"Restart thumbnailer worker number {n} by hand") for n in range(count)]
        incident = file(api, *fixes)
        asked = {"conversation_id": incident["label"], "limit": 1000}
        sizes.append(size(api.recall("restart thumbnailer worker", **asked)))
    assert sizes[1] < 4.2 * sizes[0]


def test_an_unknown_view_is_refused(api):
    assert api.post("/search", {"query": "x", "view": "short"}, status=400)["field"] == "view"
