"""Saving a thread. Every thread here is invented."""

import json
import threading

from incidents.models import Incident
from incidents.summaries.jobs import summarise_incidents
from tests.databases import everything_stored
from tests.incidents.alerts.senders import ENDED, SUMMARY, Source, alert
from tests.incidents.imports.samples import as_zip, imported, outcomes
from tests.incidents.slack.workspace import buttons_in, values_in, words_in

SECRET = "ghp_" + "Zq8Lm2Xv7Rt4Kp9Wn3Bd6Hs1Jc5Fy0Ga2Ue7"


def debugging(team):
    bo = team.slack.add_user("Bo Lindqvist")
    return [
        (bo, "looking :eyes:"),
        "I restarted the checkout pods, no change",
        (
            bo,
            f"<@{team.ana}> seeing this\n```QueuePool limit of size 5 reached\nwaited &gt; 30s```",
        ),
        "Redis looks fine, latency is normal",
        (bo, "found it: the nightly report job holds every database connection on the primary"),
        (bo, "I moved the report job to the replica and the errors are gone"),
        "thanks! :tada:",
    ]


def test_from_an_alert_through_its_thread_to_the_same_alert_a_week_later(team, slack):
    source = Source(team.admin, opens="always")
    source.send(alert())
    team.work()
    [briefing] = team.posted
    assert "No precedent" in words_in(briefing)

    for each in debugging(team):
        slack.say(team.channel, *((team.ana, each) if isinstance(each, str) else each), briefing)
    source.send(alert(ended=ENDED))
    team.work()
    _, resolved, request = team.posted
    assert words_in(resolved) == "Resolved after 39\xa0minutes."
    assert "Close out INC-1" in words_in(request)
    assert resolved["thread_ts"] == request["thread_ts"] == briefing["ts"]

    slack.press(team.ana, team.channel, request, "Save as closeout")
    assert words_in(slack.views[team.ana]) == "Reading the thread…"
    team.work()
    form = values_in(slack.views[team.ana])
    assert "report job to the replica" in form["fix"] and "restarted" in form["ruled_out"]
    assert "holds every database connection" in form["root_cause"]
    assert "Saved." in team.submit()

    incident = team.incident(1)
    assert incident["status"] == "resolved" and Incident.objects.count() == 1
    assert SUMMARY in incident["summary"]["symptom"]["text"]
    assert incident["summary"]["fix"]["basis"] == "confirmed"
    assert slack.link_to(team.channel, briefing["ts"]) in everything_stored("archives")

    source.send(alert(began="2026-03-21T09:00:00Z"))
    team.work()
    again = team.posted[-1]
    assert "thread_ts" not in again and "a fix is known" in words_in(again)
    assert f"Fix (confirmed): {form['fix']}" in words_in(again)

    # The briefing quotes last week's fix, which is not this thread's to file.
    slack.say(team.channel, team.ana, "on it", again)
    assert values_in(team.open_form(again))["fix"] == ""
    slack.press(team.ana, team.channel, again, "Worked again")
    team.work()
    assert "worked 2 times" in words_in(team.posted[-1])
    assert "Worked again: " in words_in(team.open_form(again))
    team.submit()
    assert team.incident(2)["status"] == "resolved" and not team.entries(2, "fix")
    assert "replica" not in "".join(each["memory"] for each in team.entries(2, "note"))


def test_an_alert_without_an_investigation_gets_one_and_keeps_its_symptom(team):
    source = Source(team.admin)
    for sent in (alert(), alert(ended=ENDED)):
        source.send(sent)
        team.work()
    briefing, resolved = team.posted
    assert [each["text"]["text"] for each in buttons_in(resolved)] == ["Save as closeout"]

    assert SUMMARY in words_in(team.open_form(resolved))
    team.submit(symptom="Carts hang at payment", fix="Raise the pool size to 20")
    assert values_in(team.open_form(briefing))["symptom"] == "Carts hang at payment"
    team.submit(symptom="")

    [symptom] = team.entries(1, "symptom")
    assert SUMMARY in symptom["memory"] and team.incident(1)["service"] == "checkout"
    assert team.admin.get("/api/v1/alerts/")["results"][0]["incident"]["label"] == "INC-1"


def test_all_of_a_thread_is_kept_in_plain_words(team, slack):
    fields = [{"title": "Region", "value": "eu-west-1"}]
    shown = {"title": "[FIRING:1] CheckoutErrors", "text": "*503s* above 5%", "fields": fields}
    first = slack.say(team.channel, None, "", bot_id="B1", username="Pager", attachments=[shown])
    for each in debugging(team):
        slack.say(team.channel, *((team.ana, each) if isinstance(each, str) else each), first)
    said = f"see <https://graphs.example.com/d?a=1&amp;b=2|the graph>, I used {SECRET}"
    reply = slack.say(team.channel, team.ana, said, first)
    slack.refuse("conversations.replies", "ratelimited", 429, retry_after=20, passed=1)

    assert words_in(team.open_form(reply)) == "Reading the thread…"
    team.work(hurried=True)
    assert "the thread's 9 messages" in words_in(slack.views[team.ana])
    slack.say(team.channel, team.ana, "one more thing, while the form is open", first)
    saved = team.submit(title="Checkout 503s", warning_sign=f"Waits climb {SECRET}")

    assert "Secrets were removed first" in saved and not everything_stored(SECRET[4:])
    notes = "\n".join(each["memory"] for each in team.entries(1, "note"))
    for words in (
        "[FIRING:1] CheckoutErrors\n503s above 5%\nRegion: eu-west-1",
        "Bo Lindqvist — ",
        "@Ana Silva seeing this\n\n```\nQueuePool limit of size 5 reached\nwaited > 30s\n```",
        "see the graph (https://graphs.example.com/d?a=1&b=2), I used [REDACTED]",
        "thanks!",
        "one more thing",
    ):
        assert words in notes
    assert team.incident(1)["source_url"] == slack.link_to(team.channel, first["ts"])
    assert team.posted[-1]["thread_ts"] == first["ts"] and "INC-1" in words_in(team.posted[-1])


def test_labels_and_calls_for_attention_stay_out_of_the_form(team):
    said = "Root cause: the signing cert expired at midnight\nFix: rotated the cert in the vault"
    first = team.thread("<!here> login is 502ing for SSO users", "looking", said, "it works again")
    form = values_in(team.open_form(first))
    assert form["title"] == "login is 502ing for SSO users"
    assert (form["root_cause"], form["fix"]) == tuple(s.split(": ")[1] for s in said.splitlines())


def test_the_end_of_a_very_long_thread_is_read(team, slack):
    slack.page_size = 200
    chatter = [
        f"still watching shard {n}, " + "the graph is much the same " * 4 for n in range(130)
    ]
    first = team.thread("Checkout is returning 503s", *chatter, *debugging(team))
    assert "report job to the replica" in values_in(team.open_form(first))["fix"]
    team.submit()
    notes = "\n".join(each["memory"] for each in team.entries(1, "note"))
    assert all(f"shard {n}," in notes for n in range(130))


def test_saving_again_updates_and_undoes_no_correction(team, slack):
    first = team.thread("Checkout is returning 503s to everyone", *debugging(team))
    team.open_form(first)
    team.submit(fix="Move the report job", ruled_out="DNS → it resolves\nThe CDN")
    [cause], [fix] = team.entries(1, "root_cause"), team.entries(1, "fix")
    assert (cause["basis"], fix["basis"]) == ("confirmed", "stated")
    team.admin.patch(f"/api/v1/memories/{cause['id']}/", {"text": "A report starved the pool"})
    team.admin.patch("/api/v1/incidents/INC-1/", {"title": "The report outage"})
    slack.say(team.channel, team.ana, "for the record, the job now starts at 04:00", first)
    slack.edit(first, "Checkout is returning 503s in Europe")

    form = values_in(team.open_form(first))
    assert (form["title"], form["root_cause"]) == ("The report outage", "A report starved the pool")
    assert form["ruled_out"] == "DNS → it resolves\nThe CDN"
    team.admin.patch(f"/api/v1/memories/{cause['id']}/", {"text": "Corrected once more"})
    team.submit(fix="Move the report job to the replica", ruled_out="DNS → it resolves\nRedis")

    assert Incident.objects.count() == 1 and team.incident(1)["title"] == "The report outage"
    assert [each["memory"] for each in team.entries(1, "root_cause")] == ["Corrected once more"]
    assert [(each["id"], each["memory"]) for each in team.entries(1, "fix")] == [
        (fix["id"], "Move the report job to the replica")
    ]
    dead_ends = [(each["memory"], each["evidence"]) for each in team.entries(1, "ruled_out")]
    assert dead_ends == [("DNS", "it resolves"), ("Redis", "")]
    notes = "\n".join(each["memory"] for each in team.entries(1, "note"))
    assert notes.count("Redis looks fine") == notes.count("04:00") == notes.count("Europe") == 1

    team.admin.post("/api/v1/incidents/INC-1/resume/")
    posts = len(team.posted)
    team.open_form(first)
    assert "Nothing changed" in team.submit() and len(team.posted) == posts
    assert team.incident(1)["status"] == "open"


def test_two_edits_of_one_field_are_both_shown_and_neither_is_lost(team, slack):
    cy, first = team.linked("Cy Okafor", "engineer"), team.thread("Mail bounces", *debugging(team))
    team.open_form(first)
    team.open_form(first, cy)
    team.submit(cy, fix="Theirs", root_cause="Their cause")

    assert "Fix (theirs): Theirs" in team.submit(fix="Mine")
    assert values_in(slack.views[team.ana])["fix"] == "Mine"
    assert team.incident(1)["fix"] == "Theirs"

    team.submit()
    assert (team.incident(1)["fix"], team.incident(1)["root_cause"]) == ("Mine", "Their cause")


def test_a_fix_that_was_taken_out_does_not_come_back(team):
    first = team.thread("Checkout is returning 503s", *debugging(team))
    assert values_in(team.open_form(first))["fix"]
    assert "No fix is recorded" in team.submit(fix="")
    summarise_incidents([team.incident(1)["id"]])
    assert (team.incident(1)["status"], team.incident(1)["summary"]["fix"]) == ("closed", None)
    assert values_in(team.open_form(first))["fix"] == ""

    team.submit(fix="Move the job")
    assert team.incident(1)["status"] == "resolved"
    team.open_form(first)
    team.submit(fix="")
    assert team.incident(1)["status"] == "closed"


def test_a_refused_save_gives_back_what_was_typed(team, slack):
    first = team.thread("Mail bounces")
    team.open_form(first)
    team.members[team.ana].user.memberships.update(role="viewer")
    assert "needs the engineer role" in team.submit(fix="Mend the record")
    assert values_in(slack.views[team.ana])["fix"] == "Mend the record"

    slack.submit(team.ana)
    del slack.views[team.ana]
    assert "Fix: Mend the record" in team.told() and not Incident.objects.exists()
    assert not values_in(team.open_form(first))


def test_a_save_that_slack_keeps_failing_gives_back_what_was_typed(team, slack):
    team.open_form(team.thread("Mail bounces"))
    slack.refuse("conversations.replies", "", 502, times=7)
    team.submit(fix="Mend the record")
    for _ in range(6):
        team.work(hurried=True)
    assert "Slack answered 502. Nothing was done" in words_in(slack.views[team.ana])
    assert "Saved." in team.submit() and team.incident(1)["fix"] == "Mend the record"


def test_a_form_sent_twice_files_once_and_a_deleted_incident_stays_deleted(team, slack):
    first = team.thread("Mail bounces")
    team.open_form(first)
    slack.submit(team.ana, fix="Mend the record")
    slack.repeat()
    team.work()
    assert Incident.objects.count() == len(team.posted) == 1

    team.admin.delete("/api/v1/incidents/INC-1/")
    assert "INC-1, which is deleted" in words_in(team.open_form(first))


def test_slack_is_acknowledged_while_it_stalls_on_opening_the_form(team, slack):
    slack.stall("views.open", until := threading.Event())
    slack.shortcut(team.ana, team.channel, team.thread("Mail bounces"), "save")
    until.set()
    assert "did not open the form in time" in team.told()


def test_a_user_token_reads_threads_where_the_bot_may_not(team, slack):
    slack.bots_read_threads, first = False, team.thread("Mail bounces")
    assert "not_allowed_token_type" in words_in(team.open_form(first))
    team.admin.put("/api/v1/slack/", {"user_token": slack.user_token})
    assert values_in(team.open_form(first))["title"] == "Mail bounces"


def test_a_threads_follow_ups_are_offered_once_and_filed(team):
    listed = f"Action items:\n• <@{team.ana}> alert on the spool by 2027-03-01\n• cap the queue"
    first = team.thread("Outgoing mail is stuck in the queue", "rotated the spool", listed)
    assert len(values_in(team.open_form(first))["follow_ups"].splitlines()) == 2
    team.submit()
    filed = team.admin.get("/api/v1/follow-ups/")["results"]
    assert [(f["owner"], f["due"]) for f in filed] == [("Ana Silva", "2027-03-01"), ("", None)]
    assert values_in(team.open_form(first))["follow_ups"] == ""


def test_a_saved_thread_and_slacks_export_make_one_incident_in_either_order(team, slack):
    said = ("Outgoing mail is stuck in the queue", "rotated the spool and that fixed it")
    saved, later = team.thread(*said), team.thread(*(text.replace("mail", "SMS") for text in said))
    team.open_form(saved)
    team.submit()
    files = {
        "channels.json": json.dumps([slack.channels[team.channel]]),
        "incidents/2025-06-11.json": json.dumps(slack.messages[team.channel]),
    }
    first = imported(team.admin, {"export.zip": as_zip(files)})
    assert outcomes(first) == {"skipped": 1, "created": 1}
    assert "This adds to INC-2" in words_in(team.open_form(later))
    team.submit()
    assert outcomes(imported(team.admin, {"export.zip": as_zip(files)})) == {"skipped": 2}
