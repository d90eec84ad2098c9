"""Every route and tool, beside an incident that was worked on in the open and then restricted."""

import re
from io import BytesIO
from zipfile import ZipFile

import pytest

from accounts.actor import Right
from accounts.provision import ensure_project
from incidents.models import Incident
from memory.models import AuditItem, Finding, Memory
from precedent.gateways.mcp.view import TOOL_SETS
from tests.callers import Caller, drain
from tests.guards.forms import forms_of
from tests.guards.routes import API, PAGES, rolled_back, tables_written
from tests.guards.world import CANARY
from tests.incidents.alerts import senders
from tests.incidents.imports import samples

SECRET = "wombat"
LOGS = {"memory_access", "django_session", "accounts_apikey", "accounts_formoutcome"}
WRITE_UP = f"""# The {CANARY} is down, a {SECRET} got in

## Root cause
A {SECRET} waits in the burrow.

## Fix
Feed the {CANARY} and fence the {SECRET} out.
"""
# What they count must be as if the incident had never been.
COUNTING = [
    *("incidents", "memories", "services", "patterns", "findings", "follow-ups", "stats"),
    *("imports", "cues", "decisions", "topics"),
]
FIGURES = ("freshness", "open_findings", "without_closeout_count", "open_follow_ups")


class Hidden:
    def __init__(self, world):
        self.agent, admin = Caller.agent(world.project, "admin"), world.admin
        drain("embed", "link", "summarise", "place", "judge_incidents", "regroup")
        self.counted = counts_seen_by(self.agent)
        imported = samples.upload(admin, {f"{SECRET}.md": WRITE_UP})["id"]
        drain("import")
        [item] = admin.get(f"/api/v1/imports/{imported}/items/")["results"]
        incident = admin.get("/api/v1/incidents/", title=SECRET)["results"][0]
        path = f"/api/v1/incidents/{incident['id']}/"
        fix = next(each["id"] for each in incident["entries"] if each["kind"] == "fix")
        admin.patch(path, {"service": f"{SECRET}-api", "topics": [SECRET], "system": SECRET})
        open_fix = admin.get("/api/v1/incidents/INC-1/")["entries"][0]["id"]
        tried = {"symptom": f"{SECRET} 500s", "outcome": "resolved", "error_category": "HTTP"}
        attempt = admin.post(f"{path}attempts/", tried | {"reused_fix": open_fix})["id"]
        follow_up = admin.post(f"{path}follow-ups/", {"text": f"Count each {SECRET}"})["id"]
        admin.post(f"{path}links/", {"incident": "INC-1"})
        admin.post("/api/v1/patterns/INC-1/incidents/", {"incident": incident["id"]})
        gotcha = {"conversation_id": incident["id"], "service": CANARY}
        admin.add(f"A {SECRET} bites", "gotcha", **gotcha)
        pair = {"type": "contradiction", "memory_ids": [open_fix, fix]}
        finding = admin.post("/api/v1/findings/", pair)["id"]
        drain("embed", "link", "summarise", "place", "judge_incidents", "regroup")
        body, session = {"query": f"{SECRET} got in"}, {"X-Session-Id": f"{SECRET}-session"}
        recall = admin.post("/api/v1/recall/", body, headers=session)["recall_id"]
        said = {"memory_id": fix, "verdict": "helpful", "recall_id": recall}
        cue = admin.post("/api/v1/feedback/", said)["cue_id"]
        change = admin.put("/update", {"memory_id": fix, "evidence": SECRET})["change_id"]
        audited = AuditItem.objects.create(
            audit_id=world.ids["audit_id"], memory_id=fix, position=99, reasons=[]
        )
        world.source.send(
            senders.alert("Burrow", f"The {CANARY} is down, something got in", service="burrow")
        )
        drain("alert")
        assert SECRET in str(self.agent.get("/api/v1/alerts/"))
        admin.post(f"{path}restriction/", {"members": [world.people[Right.READ].user.email]})
        self.label = incident["label"]
        self.ids = {
            **dict.fromkeys(("incident_id", "other_id"), incident["id"]),
            **dict.fromkeys(("change_id", "event_id"), change),
            "number": incident["number"],
            "memory_id": fix,
            "attempt_id": attempt,
            "follow_up_id": follow_up,
            "finding_id": finding,
            "cue_id": cue,
            "access_id": recall,
            "session_id": f"{SECRET}-session",
            "import_id": imported,
            "service_id": world.project.services.get(name=f"{SECRET}-api").pk,
        }
        self.items = [audited.pk, item["id"]]
        facts = Memory.objects.filter(thread=incident["id"]).values_list("pk", flat=True)
        marks = [SECRET, incident["id"], rf"{self.label}\b", *map(str, facts)]
        self.marks = re.compile("|".join(marks), re.IGNORECASE)

    def ids_in(self, route):
        """Of those that the route takes, the ones that lead into the incident."""
        ids = self.ids | {"item_id": self.items["imports/" in route.pattern]}
        if "memories/" in route.pattern or "facts/" in route.pattern:
            del ids["number"]  # There it is a revision's.
        return {name: ids[name] for name in route.parameters if name in ids}

    def shown_in(self, response):
        content = b"".join(response) if response.streaming else response.content
        if content.startswith(b"PK"):
            files = ZipFile(BytesIO(content))
            content = b"".join(name.encode() + files.read(name) for name in files.namelist())
        return self.marks.findall(content.decode(errors="replace"))


def counts_seen_by(caller):
    known = {route.pattern for route in API}
    paths = [f"api/v1/{name}/" for name in COUNTING if f"api/v1/{name}/" in known]
    assert len(paths) >= 9
    seen = {path: caller.get(f"/{path}") for path in paths}
    figures = caller.get("/api/v1/dashboard/")
    worked = caller.get("/api/v1/incidents/INC-1/")["entries"][0]["worked_count"]
    return (
        {path: reply.get("count", reply) for path, reply in seen.items()},
        seen["api/v1/services/"]["results"],
        [figures[name] for name in FIGURES],
        worked,
    )


@pytest.fixture(scope="module")
def built_hidden(built_world, django_db_blocker):
    with django_db_blocker.unblock(), rolled_back():
        yield Hidden(built_world)


@pytest.fixture
def hidden(built_hidden, world):
    return built_hidden


def test_api_routes_as_an_agent_with_every_right(world, hidden, subtests):
    for route in API:
        with subtests.test(str(route)):
            with rolled_back():
                assert not hidden.shown_in(world.send(hidden.agent, route))
            if ids := hidden.ids_in(route):
                with rolled_back(), tables_written() as written:
                    refusal = world.send(hidden.agent, route, **ids)
                assert refusal.status_code in (403, 404) and written <= LOGS
                assert not hidden.shown_in(refusal)


def test_pages_as_an_engineer_who_is_not_named(world, hidden, subtests):
    browser, forms = world.browsers[world.people[Right.WRITE]], forms_of(world)
    for route in (each for each in PAGES if each.right <= Right.WRITE):
        with subtests.test(route.name), rolled_back():
            assert not hidden.shown_in(browser.get(world.path(route)))
            if ids := hidden.ids_in(route):
                path, form = world.path(route, **ids), forms.get(route.name)
                with tables_written() as written:
                    reply = browser.post(path, form.typed) if form else browser.get(path)
                assert reply.status_code >= 400 and written <= LOGS
                # The address comes back in the page's own forms.
                assert set(hidden.shown_in(reply)) <= {*map(str, ids.values()), *path.split("-")}


def test_mcp_tools_even_with_a_leads_own_key(world, hidden, subtests):
    swapped = {
        str(world.ids[name]): str(pk)
        for name, pk in hidden.ids.items()
        if name.endswith("_id") and name in world.ids
    }
    for tool in TOOL_SETS["all"]:
        with subtests.test(tool.name), rolled_back():
            assert not hidden.shown_in(world.call(world.admin, tool)[0])
            arguments = world.arguments(tool)
            inside = {name: swapped.get(str(value), value) for name, value in arguments.items()}
            if inside != arguments:
                assert world.call(world.admin, tool, inside)[1]


@pytest.mark.parametrize(
    "more", [{}, {"view": "brief"}, {"as_of": "2999-01-01"}, {"service": CANARY}]
)
def test_recall_finds_it_only_for_leads_and_named_members(world, hidden, more):
    def finds(caller):
        reply = caller.recall(f"The {CANARY} is down, something got in the burrow", **more)
        return bool(hidden.marks.search(str(reply)))

    assert [finds(world.people[right]) for right in Right] == [True, False, True, True]
    assert not finds(hidden.agent)


def test_counts_are_as_if_it_had_never_been(world, hidden):
    assert counts_seen_by(hidden.agent) == hidden.counted != counts_seen_by(world.admin)


def test_the_rest_of_the_export_loads(world, hidden):
    exported = b"".join(hidden.agent.client.get("/api/v1/export/"))
    copy = Caller.agent(ensure_project("Guarded", "copy"), "admin")
    report = samples.upload(copy, {"ours.jsonl": exported})
    assert "Restored" in report["files"][0]["message"]
    seen = hidden.agent.get("/api/v1/incidents/")["count"]
    assert copy.get("/api/v1/incidents/")["count"] == seen


def test_importing_it_again_makes_no_copy_for_all_to_read(world, hidden):
    report = samples.upload(hidden.agent, {f"{SECRET}.md": WRITE_UP})
    assert (report["counts"]["skipped"], report["counts"]["created"]) == (1, 0)


def test_lifting_brings_all_of_it_back(world, hidden):
    world.admin.delete(f"/api/v1/incidents/{hidden.label}/restriction/")
    (counts, *_, worked), (without, *_, once_less) = counts_seen_by(hidden.agent), hidden.counted
    assert counts["api/v1/incidents/"] == without["api/v1/incidents/"] + 1
    assert worked == once_less + 1
    assert Finding.objects.get(pk=hidden.ids["finding_id"]).status == "open"
    # The same search also served the world's own restricted incident.
    for other in Incident.objects.filter(project=world.project, restricted=True):
        world.admin.delete(f"/api/v1/incidents/{other.label}/restriction/")
    assert hidden.agent.get(f"/api/v1/accesses/{hidden.ids['access_id']}/")["query"]
