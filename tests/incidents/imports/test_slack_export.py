"""The workspace here is invented."""

import json

import pytest

from tests.incidents.imports import samples
from tests.incidents.imports.samples import as_zip, imported, incidents, outcomes, said

DAY = 1749600000  # 2025-06-11, at midnight
STUCK = "terraform plan on prod is stuck with Error acquiring the state lock"
UNLOCK = "ran `terraform force-unlock 7c1e90` and that fixed it"


def at(minutes):
    return f"{DAY + 60 * minutes}.000100"


def message(minutes, text, user="U1", thread=None, **fields):
    fields |= {} if thread is None else {"thread_ts": at(thread)}
    return {"type": "message", "ts": at(minutes), "user": user, "text": text, **fields}


EVE = [
    message(-90, "<@U1> has joined the channel", subtype="channel_join"),
    message(-80, "thanks!"),
    message(-20, STUCK, thread=-20),
    message(-10, "<@U1> a cancelled CI job left the lock behind", "U2", thread=-20),
]
MORNING = [
    message(5, UNLOCK, thread=-20, subtype="thread_broadcast", root=EVE[2]),
    message(6, "Follow-ups:\n• <@U2> release the lock on cancel by 2025-06-20", thread=-20),
    message(600, "who is up for lunch today?", thread=600),
    message(601, "me! the noodle place?", "U2", thread=600),
]


def export(**more):
    files = {
        "channels.json": [{"id": "C1", "name": "ops"}],
        "users.json": [
            {"id": "U1", "real_name": "Ana Silva"},
            {"id": "U2", "real_name": "Bo Lind"},
        ],
        "integration_logs.json": [{"user_id": "U1", "date": "1", "change_type": "added"}],
        "ops/2025-06-10.json": EVE,
        "ops/2025-06-11.json": MORNING,
    }
    return {name: json.dumps(value) for name, value in (files | more).items() if value is not None}


def read(files):
    events = samples.events(as_zip(files), "Acme Slack export.zip")
    return [e["record"] for e in events if "record" in e], [e["end"] for e in events if "end" in e]


def test_a_thread_over_two_days_is_one_incident_and_chatter_is_none(api):
    done = imported(api, {"export.zip": as_zip(export())})
    [incident] = incidents(api)
    assert outcomes(done) == {"created": 1, "skipped": 1}
    assert done["files"][0]["message"] == "Left out: 1 message outside any conversation."
    assert (incident["title"], incident["occurred_at"]) == (STUCK, "2025-06-10T23:40:00Z")
    assert incident["source_url"] == f"https://slack.com/archives/C1/p{at(-20).replace('.', '')}"
    assert "force-unlock 7c1e90" in incident["summary"]["fix"]["text"]
    assert incident["summary"]["fix"]["basis"] == "inferred"
    [thread] = said(incident, "note")
    assert "Bo Lind — 2025-06-10 23:50 UTC\n@Ana Silva a cancelled" in thread
    assert thread.count(STUCK) == 1
    [task] = api.get("/api/v1/follow-ups/")["results"]
    assert (task["owner"], task["due"]) == ("Bo Lind", "2025-06-20")

    again = imported(api, {"again.zip": as_zip(export())})
    assert outcomes(again) == {"unchanged": 1, "skipped": 1}
    imported(api, {"later.zip": as_zip(export(**{"ops/2025-06-10.json": None}))})
    imported(api, {"earlier.zip": as_zip(export(**{"ops/2025-06-11.json": None}))})
    assert said(api.get("/api/v1/incidents/INC-1/"), "note") == [thread]


def test_a_thread_is_one_incident_however_it_arrives(api):
    imported(api, {"export.zip": as_zip(export())})
    imported(api, {"ops.zip": as_zip(export(**{"channels.json": None}))})
    imported(api, {"2025-06-10.json": json.dumps(EVE)})
    assert len(incidents(api)) == 1


def test_a_channel_made_for_one_incident_is_one_conversation():
    day = [message(0, "labels time out"), message(300, "which?", thread=0), message(900, "over")]
    records, _ = read({"inc-42-labels/2025-06-11.json": json.dumps(day)})
    assert [record["entries"][0]["text"].count(" UTC\n") for record in records] == [3]


def test_talk_outside_threads_is_taken_with_the_alert_before_it():
    bot = {"user": None, "bot_id": "B1", "username": "Alertmanager"}
    day = [
        message(0, "[FIRING:1] DiskFull db-1", **bot),
        message(1, "", attachments=[{"title": "[FIRING:1] KafkaLag ingest"}], **bot),
        *(message(2 + n, text) for n, text in enumerate(["looking", "bad offset", "skipped it"])),
        message(300, "[FIRING:1] Nobody answers", **bot),
    ]
    [record], [end] = read({"alerts/2025-06-11.json": json.dumps(day)})
    assert record["title"] == "KafkaLag ingest" and "FIRING" not in record["write_up"]
    assert end["skipped"] == "Left out: 2 messages outside any conversation."


def test_our_own_briefing_gives_its_title_and_not_another_incidents_fix():
    briefing = "*<https://p.example/p/shop/alerts/1/|Firing: Disk full>*\nFix: an old one"
    day = [message(0, briefing, None, 0, bot_id="B1"), message(1, "password=Xk29dhs81Q", thread=0)]
    [record], [end] = read({"ops/2025-06-11.json": json.dumps(day)})
    assert record["title"] == "Disk full" and end["redacted"]
    assert "old one" not in str(record) and "Xk29dhs81Q" not in str(record)


def test_what_is_private_is_not_read_unless_its_folder_comes_alone():
    private = {
        "groups.json": [{"id": "G1", "name": "leads"}],
        "dms.json": [{"id": "D1"}],
        "leads/2025-06-10.json": EVE,
        "D1/2025-06-10.json": EVE,
    }
    records, ends = read(export(**private))
    assert {record["details"]["channel"] for record in records} == {"#ops"}
    assert sum("It is a private channel" in end.get("skipped", "") for end in ends) == 2
    assert len(read({"leads/2025-06-10.json": json.dumps(EVE)})[0]) == 1


@pytest.mark.parametrize("day", [json.dumps(MORNING)[:-40], '[{"ts": 5}]'])
def test_a_damaged_day_is_named_and_no_half_of_a_thread_is_filed(day):
    records, [end] = read(export() | {"ops/2025-06-11.json": day})
    assert not records and end["error"].startswith("2025-06-11.json")


def test_one_day_alone_is_read_and_other_files_named_for_a_day_are_not_slacks():
    assert (
        samples.events(json.dumps(EVE).encode(), "2025-06-10.json")[1]["record"]["title"] == STUCK
    )
    table = json.dumps([{"title": "Slow", "fix": "An index"}])
    assert samples.events(as_zip({"log/2025-06-10.json": table}), "a.zip")[0]["format"] == "json"
