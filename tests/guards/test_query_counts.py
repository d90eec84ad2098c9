"""No page or route makes more SQL queries because a project holds more."""

from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.actor import Right
from memory.models import Finding
from tests.callers import Caller, drain
from tests.guards.routes import API, PAGES
from tests.guards.world import CANARY, text_of
from tests.incidents.alerts import senders
from tests.incidents.imports import samples


def grow(world, round_):
    admin, fix = world.admin, world.admin.get("/list", kind="fix", order="oldest")["results"][0]
    for n in range(2):
        name = f"{round_}-{n}"
        told = {"symptoms": "It is down", "ruled_out": f"DNS {name}", "root_cause": "Hunger"}
        filed = admin.file(f"The {CANARY} is down", service=CANARY, fix=f"Feed it {name}", **told)
        admin.file(f"Trouble {name}", service=f"service-{name}", system=name, symptoms="Slow")
        admin.post(f"/api/v1/incidents/{filed['id']}/follow-ups/", {"text": f"Buy food {name}"})
        admin.post("/api/v1/runbooks/", {"title": f"It is down {name}", "text": "1. Feed it"})
        admin.file(f"Draft {name}", draft=True, fix="Wait")
        attempt = {"symptom": f"{CANARY} 500s", "outcome": "resolved", "error_category": "HTTP"}
        for label in ("INC-1", filed["label"]):
            admin.post(f"/api/v1/incidents/{label}/attempts/", attempt | {"reused_fix": fix["id"]})
        admin.post("/api/v1/incidents/INC-1/links/", {"incident": filed["label"]})
        # A briefing of several incidents asks once more than that of one, so start with several.
        admin.post("/api/v1/patterns/INC-2/incidents/", {"incident": filed["label"]})
        edit = {"memory_id": world.ids["memory_id"], "text": f"The {CANARY} waits {name}"}
        admin.put("/update", edit, headers={"X-Session-Id": "session-1"})
        for decided in (False, True):
            first, second = (admin.add(f"{name} {decided} {each}", user_id="ana") for each in "ab")
            finding = Finding.objects.create(
                project=world.project,
                type="contradiction",
                first_id=first["id"],
                second_id=second["id"],
            )
            if decided:
                admin.post(
                    "/api/v1/decisions/", {"action": "both_true", "finding_ids": [str(finding.pk)]}
                )
        Caller.agent(world.project).post(f"/api/v1/memories/{first['id']}/verify/")
        Caller.person(world.project, "viewer").search("nothing like it")
        samples.upload(admin, {f"{name}.md": samples.MARKDOWN}, preview=True)
        world.source.send(senders.alert(f"Alert{name}", service=name))
    drain("alert", "embed", "link")


def query_counts(world):
    def count(send):
        with CaptureQueriesContext(connection) as made:
            text_of(send())
        return len(made)

    # A key's last use is stamped once a minute, which would add a query to some request.
    world.project.keys.update(last_used_at=timezone.now() + timedelta(days=1))
    browser = world.browsers[world.admin]
    reads = [r for r in API if r.method == "GET" or (r.right == Right.READ and r.method == "POST")]
    pages = [world.path(route) for route in PAGES] + [
        "/p/ours/?q=is+down",
        "/p/ours/digest/?query=is+down",
    ]
    return {
        **{
            str(route): count(lambda route=route: world.send(world.admin, route)) for route in reads
        },
        **{path: count(lambda path=path: browser.get(path)) for path in pages},
    }


def test_queries_do_not_grow_with_the_project(world):
    # Past the size at which a search has to ask twice because its filter hides candidates.
    for n in range(40):
        world.admin.add(f"The {CANARY} is down, note {n}")
    for n in range(6):
        world.admin.file(f"Draft {n}", draft=True, fix="Wait")
    grow(world, 1)
    before = query_counts(world)
    grow(world, 2)
    after = query_counts(world)
    assert {
        name: (before[name], count) for name, count in after.items() if count > before[name]
    } == {}
