import pytest

from accounts.provision import ensure_project
from incidents.record.actions.entries import store_entries
from incidents.record.queries import find_incident
from memory.models import Memory, Origin
from memory.store.changes import begin_change
from tests.callers import Caller, drain
from tests.incidents.conftest import POOL
from tests.incidents.imports.samples import act, imported, incidents, outcomes, said

TICKET = "https://jira.example.com/browse/OPS-12"
TABLE = f"""\
| Action | Owner | Due | Status | Ticket | Type |
|---|---|---|---|---|---|
| Alert on the wait time of the pool | @mia | 2025-03-29 | In progress | [here]({TICKET}) | detect |
| Cap the report job | sam | | Done | | |"""
POSTMORTEM = f"""\
# Checkout ran out of connections, 2025-03-12

## Impact
Checkout answered 503.

## Root cause
A report job held every database connection.

## Action items
{TABLE}
"""
FIELDS = ("text", "owner", "status", "due", "ticket_url")
READ = [
    ("Alert on the wait time of the pool", "mia", "open", "2025-03-29", TICKET),
    ("Cap the report job", "sam", "done", None, None),
]


def follow_ups(caller, **filters):
    return caller.get("/api/v1/follow-ups/", **filters)["results"]


def told(caller):
    return [tuple(each[name] for name in FIELDS) for each in follow_ups(caller)]


def change(caller, follow_up, **fields):
    return caller.patch(f"/api/v1/follow-ups/{follow_up['id']}/", fields)


WAYS_IN = {
    "import": lambda api: imported(api, {"a.md": POSTMORTEM}),
    "closeout": lambda api: api.post("/api/v1/closeouts/", {"text": POSTMORTEM}),
    "add": lambda api: (
        api.post("/add", {"text": f"{POOL}\nStatus: over", "topics": ["completed"]})
        and api.post("/api/v1/incidents/INC-1/entries/", {"text": f"Action items:\n{TABLE}"})
    ),
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_each_row_of_a_table_is_a_follow_up(api, way):
    WAYS_IN[way](api)
    assert told(api) == READ
    first = follow_ups(api)[0]
    assert (first["overdue"], first["note"]) == (True, "Type: detect")
    assert said(incidents(api)[0], "next_step") == [text for text, *_ in READ]
    assert len(follow_ups(api, overdue=True)) == len(follow_ups(api, owner="Sam")) == 1


def test_a_list_of_plans_is_no_fix_whatever_its_heading(api):
    plans = "## Corrective actions\n1. Disable the flush\n   - Owner: mia\n   - Due: 2025-04-01\n"
    imported(api, {"a.md": POSTMORTEM.partition("## Action")[0] + plans})
    assert told(api) == [("Disable the flush", "mia", "open", "2025-04-01", None)]
    assert said(incidents(api)[0], "fix") == []


def test_a_handover_is_no_follow_up_but_a_closeouts_next_step_is(api):
    api.file("Checkout is down", status="open", text="Next step: read the logs")
    api.post("/api/v1/incidents/INC-1/pause/", {"next_step": "Call the vendor"})
    closeout = {"incident": "INC-1", "text": "Next step: add an alert", "follow_ups": ["Cap it"]}
    done = api.post("/api/v1/closeouts/", closeout)
    assert [each["text"] for each in done["follow_ups"]] == ["add an alert", "Cap it"]
    api.post(f"/api/v1/changes/{done['change_id']}/undo/")
    assert follow_ups(api) == []


def test_the_file_changes_only_what_it_changed(api):
    imported(api, {"a.md": POSTMORTEM})
    alert, cap = follow_ups(api)
    change(api, alert, status="done")
    change(api, cap, owner="lena")
    assert outcomes(imported(api, {"a.md": POSTMORTEM})) == {"unchanged": 1}

    edited = POSTMORTEM.replace("Done", "Won't do").replace("the wait time", "the waiting time")
    again = imported(api, {"a.md": edited.replace("@mia", "@noor")})
    assert [row[:3] for row in told(api)] == [
        ("Alert on the waiting time of the pool", "noor", "done"),
        ("Cap the report job", "lena", "dropped"),
    ]
    act(api, again, "undo")
    assert [row[1:3] for row in told(api)] == [("mia", "done"), ("lena", "done")]


def test_an_edit_is_undone_and_one_of_several_is_all_or_nothing(api):
    imported(api, {"a.md": POSTMORTEM})
    alert = follow_ups(api)[0]
    done = change(api, alert, text="Page on it", due=None, ticket="javascript:alert(1)")
    assert told(api)[0] == ("Page on it", "mia", "open", None, None)
    api.post(f"/api/v1/changes/{done['change_id']}/undo/")
    wanted = {"ids": [alert["id"], incidents(api)[0]["id"]], "status": "dropped"}
    api.patch("/api/v1/follow-ups/", wanted, status=404)
    assert told(api) == READ


def test_they_go_where_their_incident_goes(api):
    imported(api, {"a.md": POSTMORTEM})
    api.file("The same outage")
    api.post("/api/v1/incidents/INC-1/merge/", {"into": "INC-2"})
    assert {each["incident_label"] for each in follow_ups(api, incident="INC-1")} == {"INC-2"}
    api.post("/api/v1/incidents/INC-2/archive/")
    assert follow_ups(api) == []
    api.post("/api/v1/incidents/INC-2/follow-ups/", {"text": "More"}, status=409)


@pytest.mark.parametrize("name", ["incidents.zip", "incidents.csv"])
def test_an_export_brings_them_back(api, name):
    imported(api, {"a.md": POSTMORTEM})
    other = Caller.agent(ensure_project("Acme", "copy"))
    imported(other, {name: b"".join(api.client.get(f"/api/v1/export/{name}").streaming_content)})
    assert told(other) == READ


def test_a_lead_makes_follow_ups_of_a_table_that_was_stored_as_one_fact(lead, pool):
    with begin_change(lead.actor, "import") as stored:
        table = Memory(kind="next_step", text=TABLE, origin=Origin.FILED)
        store_entries(stored, find_incident(lead.actor, "INC-1"), [table])
    assert "1 incident has action items" in lead.browser.get("/p/shop/follow-ups/").text

    done = lead.post("/api/v1/follow-ups/adopt/")
    assert (done["count"], told(lead)) == (2, READ)
    assert lead.post("/api/v1/follow-ups/adopt/")["count"] == 0
    lead.post(f"/api/v1/changes/{done['change_id']}/undo/")
    assert said(incidents(lead)[0], "next_step") == [TABLE]


def test_a_problem_that_comes_back_with_one_open_is_told_everywhere(lead):
    task = "Alert on the wait time of the pool"
    first = {"text": POOL, "occurred_at": "2025-03-12", "follow_ups": [task]}
    lead.file("Checkout runs out of connections", **first)
    assert lead.get("/api/v1/dashboard/")["unheeded"] == []
    again = {"text": POOL, "recurrence_of": ["INC-1"], "follow_ups": ["Only just written down"]}
    lead.post("/api/v1/closeouts/", {"title": "Checkout is out of connections again", **again})
    drain("embed")

    [problem] = lead.get("/api/v1/follow-ups/unheeded/")["results"]
    assert (problem["came_back_as"], [f["text"] for f in problem["follow_ups"]]) == (
        ["INC-2"],
        [task],
    )
    assert lead.get("/api/v1/dashboard/")["unheeded"] == [problem]
    briefing = lead.recall("Checkout answers 503 with QueuePool limit reached")["briefing"]
    for shared in (briefing, lead.get("/api/v1/patterns/")["results"][0]):
        assert task in [each["text"] for each in shared["open_follow_ups"]]
    pages = {
        "?q=Checkout+answers+503+QueuePool": "still open from before",
        "patterns/1/": "It came back with 1 follow-up still open",
        "dashboard/": "Came back once with 1 follow-up still open",
        "follow-ups/unheeded/": task,
        "audit/": "/follow-ups/unheeded/",
    }
    for page, words in pages.items():
        assert words in lead.browser.get(f"/p/shop/{page}").text, page

    change(lead, problem["follow_ups"][0], status="done")
    assert lead.get("/api/v1/dashboard/")["unheeded"] == []


def test_tasks_are_found_as_headings_and_within_minutes(api):
    task = "### Cap the job\n\n- Owner: sam\n- Ticket: OPS-2\n- Status: shipped"
    minutes = "## Discussion\n\nDisks would not have helped.\n\nAI(wei): delete old indices"
    text = POSTMORTEM.partition("## Action")[0] + f"## Action items\n\n{task}\n\n{minutes}\n"
    imported(api, {"a.md": text})
    assert [each[:3] for each in told(api)] == [
        ("Cap the job", "sam", "done"),
        ("delete old indices", "wei", "open"),
    ]


def test_one_task_for_two_people_is_two_and_another_task_is_not_done_for_being_alike(api):
    def listing(*rows):
        table = "| Action | Owner | Done? |\n|-|-|-|\n" + "\n".join(rows)
        imported(api, {"a.md": POSTMORTEM.replace(TABLE, table)})
        return [each[:3] for each in told(api)]

    twice = ("| Rotate the key | Ana | ❌ |", "| Rotate the key | Bob | ✅ |")
    found = listing(*twice, "| Upgrade the driver in staging | Wei | |")
    assert found[:2] == [("Rotate the key", "Ana", "open"), ("Rotate the key (Bob)", "Bob", "done")]
    change(api, follow_ups(api)[2], status="done")
    assert listing(*twice, "| Upgrade the driver in production | Wei | |")[2][2] == "open"
