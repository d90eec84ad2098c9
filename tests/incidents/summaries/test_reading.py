import pytest

from incidents.models import Reading
from memory.models import Revision
from tests.callers import drain

STORY = [
    "Invoice downloads timed out for two hours on Monday.",
    "The team met in the incident channel and looked through the graphs.",
    "The outage was caused by a scratch volume that had filled up.",
    "We fixed it by deleting the old temporary files from the volume.",
    "We plan to add an alert on free space.",
]


def read(api, incident):
    drain("summarise")
    return api.get(f"/api/v1/incidents/{incident['id']}/")


def texts(incident):
    return {part: quote and quote["text"] for part, quote in incident["summary"].items()}


def verdict(api, query):
    drain("embed", "summarise")
    return api.post("/api/v1/recall/", {"query": query})["recommendation"]


@pytest.fixture
def told(api):
    """Stored as prose alone, as an earlier release stored what had no labels."""
    return api.file("Invoices time out", prose=[" ".join(STORY)], status="closed")


def test_typed_parts_are_the_summary_at_once(pool):
    assert pool["summary"]["fix"] == {
        "text": "Move the report job to the replica (PR #12).",
        "basis": "stated",
        "memory_ids": [pool["of"]["fix"]["id"]],
    }


def test_prose_gets_a_summary_in_the_background_and_no_fact_changes(api, told):
    assert texts(told) == {"symptom": None, "cause": None, "fix": None}
    revisions = Revision.objects.count()
    incident = read(api, told)
    assert texts(incident) == {"symptom": STORY[0], "cause": STORY[2], "fix": STORY[3]}
    assert incident["summary"]["fix"]["basis"] == "inferred"
    assert incident["summary"]["fix"]["memory_ids"] == [told["entries"][0]["id"]]
    assert (incident["entries"], Revision.objects.count()) == (told["entries"], revisions)


def test_a_correction_reaches_the_summary_before_the_worker_does(api, told):
    read(api, told)
    better = " ".join(["Sorry.", *STORY]).replace("deleting", "archiving")
    api.patch(f"/api/v1/memories/{told['entries'][0]['id']}/", {"text": better})
    assert api.get(f"/api/v1/incidents/{told['id']}/")["summary"]["fix"] is None
    assert texts(read(api, told))["fix"] == STORY[3].replace("deleting", "archiving")


def test_an_inferred_fix_is_recommended_only_once_a_person_stands_by_it(api, lead):
    incident = api.post("/api/v1/closeouts/", {"text": " ".join(STORY)})["incident"]
    fix = incident["summary"]["fix"]
    assert (incident["status"], fix["text"], fix["basis"]) == ("resolved", STORY[3], "inferred")
    assert verdict(api, STORY[0]) == "review_suggestions"
    lead.post(f"/api/v1/memories/{fix['memory_ids'][0]}/verify/")
    assert verdict(api, STORY[0]) == "apply_known_fix"
    assert read(api, incident)["summary"]["fix"]["basis"] == "confirmed"


def test_a_fix_that_a_person_took_out_is_not_read_back_from_the_source(api):
    incident = api.post("/api/v1/closeouts/", {"text": " ".join(STORY)})["incident"]
    api.delete(f"/api/v1/memories/{incident['summary']['fix']['memory_ids'][0]}/")
    assert texts(read(api, incident))["fix"] is None


def test_a_long_fix_is_quoted_where_it_ended_the_incident(api):
    diagnosis = "We looked at the dashboards and compared the hosts with one another. " * 12
    incident = api.file("Invoices time out", symptoms=STORY[0], fixes=diagnosis + STORY[3])
    assert len(incident["summary"]["fix"]["text"]) <= 400
    fix = read(api, incident)["summary"]["fix"]
    assert (fix["text"], fix["basis"]) == (STORY[3], "stated")


@pytest.mark.parametrize(
    "aside", ["TBD", "Our maintainer was on leave that week and had no laptop with her."]
)
def test_what_stands_under_a_heading_need_not_be_a_fix(api, aside):
    fields = {"symptoms": STORY[0], "fixes": aside, "details": {"imported_from": "a.md"}}
    incident = read(api, api.file("Invoices time out", **fields))
    assert (incident["summary"]["fix"], incident["fix"]) == (None, None)
    assert verdict(api, STORY[0]) == "review_suggestions"


def test_what_a_person_typed_as_the_fix_is_never_doubted(api):
    incident = api.file("Invoices time out", fixes="Ask the night shift.", prose=[" ".join(STORY)])
    assert texts(read(api, incident))["fix"] == "Ask the night shift."


def document(api, what, **fields):
    symptom = f"{what} failed for all customers."
    return api.file(what, symptoms=symptom, details={"imported_from": f"{what}.md"}, **fields)


def test_a_line_that_other_documents_hold_is_template(api):
    line = "The underlying fault may lie in a deploy, a dependency or the configuration."
    first = document(api, "Nightly billing", root_cause=line)
    assert texts(read(api, first))["cause"] == line
    others = [document(api, what, root_cause=line) for what in ("Mail", "Search", "Printing")]
    assert [texts(read(api, each))["cause"] for each in (first, *others)] == [None] * 4


def test_a_recurrence_told_in_the_same_words_is_no_template(api):
    fix = "Run `scripts/kill_export.sh --force` on the primary."
    both = [document(api, what, fixes=fix) for what in ("Nightly billing", "Password recovery")]
    assert [texts(read(api, each))["fix"] for each in both] == [fix, fix]


@pytest.mark.parametrize("advice", ["Add an index on user_id.", "Use the replica for reports."])
def test_a_fix_that_is_worded_as_an_instruction_stands(api, advice):
    assert texts(read(api, document(api, "Search", fixes=advice)))["fix"] == advice


def test_a_short_section_is_quoted_whole(api):
    steps = "1. Stop the workers.\n2. Take a snapshot.\n3. Delete the index.\n4. Rebuild it."
    fix = read(api, document(api, "Search", fixes=steps))["summary"]["fix"]
    assert (fix["text"].split(), fix["basis"]) == (steps.split(), "stated")


def test_a_merge_keeps_a_denial(api, lead):
    denied = api.file("Invoices time out", symptoms=STORY[0], fixes="Restart the invoice pods.")
    lead.post(f"/api/v1/incidents/{denied['id']}/summary/confirm/", {"none": ["fix"]})
    other = api.file("Invoices are slow", symptoms=STORY[0], status="resolved")
    lead.post(f"/api/v1/incidents/{denied['id']}/merge/", {"into": other["id"]})
    assert texts(read(api, other))["fix"] is None
    assert verdict(api, STORY[0]) == "review_suggestions"


def test_a_story_that_supersedes_a_fix_takes_its_place(api, pool):
    text = "The report job exhausted the pool. We fixed it by giving the job its own pool."
    api.post("/add", {"text": text, "supersedes": pool["of"]["fix"]["id"]})
    assert texts(read(api, pool))["fix"] == text


def test_a_trail_ends_with_what_worked(api):
    said = ["Restarted the pods.", "No change, still failing.", "Renewing the cert fixed it."]
    api.post("/add", {"text": "Checkout returns 502 for everyone.", "conversation_id": "c"})
    statuses = []
    for text in said:
        incident = api.post("/add", {"text": text, "conversation_id": "c"})["results"][0][
            "incident"
        ]
        statuses.append(incident["status"])
    assert (statuses, texts(read(api, incident))["fix"]) == (["open", "open", "resolved"], said[2])


def test_a_reading_holds_no_text_and_goes_with_its_incident(api, told):
    read(api, told)
    assert "volume" not in repr(list(Reading.objects.values()))
    api.delete(f"/api/v1/incidents/{told['id']}/")
    drain("summarise")
    assert not Reading.objects.exists()


def test_purging_the_source_names_the_facts_that_quote_it(api, admin):
    entries = api.post("/api/v1/closeouts/", {"text": " ".join(STORY)})["incident"]["entries"]
    *quotes, source = (entry["id"] for entry in entries)
    purged = admin.post(f"/api/v1/memories/{source}/purge/")
    assert len(quotes) == 3
    assert sorted(purged["also_in"]) == sorted(quotes)


def test_rewording_an_inferred_fact_makes_it_stated(api):
    incident = api.post("/api/v1/closeouts/", {"text": " ".join(STORY)})["incident"]
    fix = incident["summary"]["fix"]["memory_ids"][0]
    api.patch(f"/api/v1/memories/{fix}/", {"text": "Ran the cleanup job by hand."})
    assert read(api, incident)["summary"]["fix"] == {
        "text": "Ran the cleanup job by hand.",
        "basis": "stated",
        "memory_ids": [fix],
    }


@pytest.fixture
def inferred(api):
    """Closed out in prose that an editor wrapped; its entries end with the source."""
    text = " ".join(STORY).replace("old temporary", "old\ntemporary")
    return api.post("/api/v1/closeouts/", {"text": text})["incident"]


def test_a_purged_pick_is_not_read_back_and_its_source_is_named(api, admin, inferred):
    purged = admin.post(f"/api/v1/memories/{inferred['summary']['fix']['memory_ids'][0]}/purge/")
    assert purged["also_in"] == [inferred["entries"][-1]["id"]]
    assert texts(read(api, inferred))["fix"] is None


def test_a_pick_that_is_made_a_note_stays_one(api, inferred):
    api.patch(f"/api/v1/memories/{inferred['summary']['fix']['memory_ids'][0]}/", {"kind": "note"})
    assert texts(read(api, inferred))["fix"] is None


def test_correcting_the_source_reaches_what_was_picked_from_it(api, inferred):
    better = "We fixed it by growing the volume."
    text = " ".join(STORY).replace(STORY[3], better)
    api.patch(f"/api/v1/memories/{inferred['entries'][-1]['id']}/", {"text": text})
    assert texts(read(api, inferred))["fix"] == better


def test_quoted_words_are_not_counted_twice(api, told):
    quoted = api.file(told["title"], text=" ".join(STORY))
    assert len(quoted["entries"]) > len(told["entries"])
    scores = {hit["id"]: hit["score"] for hit in api.recall("scratch volume was full")["incidents"]}
    assert scores[quoted["id"]] <= scores[told["id"]]


def test_a_diagnosis_listed_under_resolution_is_not_the_fix(api):
    found = "The exporter ran out of memory because the number of tenants had doubled."
    done = "Doubling the exporter's memory limit resolved the issue."
    text = f"Impact: exports were killed all morning.\n\nResolution:\n- {found}\n- {done}"
    incident = read(api, api.file("Exports are killed", text=text))
    assert [each["kind"] for each in incident["entries"]].count("fix") == 2
    assert texts(incident)["fix"] == done
