from datetime import timedelta

from django.utils import timezone

from incidents.models import Incident
from incidents.notifications.messages import Message, Section
from incidents.notifications.occasions import remind_of_closeouts
from incidents.slack.blocks import actions, notice
from incidents.slack.buttons import save_button
from tests.incidents.alerts.senders import ENDED, Source, alert
from tests.incidents.slack.limits import faults_in_message
from tests.incidents.slack.workspace import buttons_in, words_in

DISK = "Disk is full on the checkout database host, writes fail"


def test_an_alerts_news_stays_in_its_thread_and_its_briefing_is_kept_current(team, api):
    api.file(DISK, service="checkout", symptoms=DISK, fix="Rotate the audit log")
    source = Source(team.admin, opens="always")
    pods = [alert(summary="Latency is high", pod=pod) for pod in "abc"]
    disk = alert("DiskFull", DISK)
    for sent in (*pods, disk):
        source.send(sent)
        team.work()
    source.send(*(each | {"status": "resolved", "endsAt": ENDED} for each in (*pods, disk)))
    team.work()

    briefing, doubled, more, resolved, request = team.posted
    assert {each["thread_ts"] for each in team.posted[1:]} == {briefing["ts"]}
    assert words_in(doubled) == "2 alerts are folded into this one."
    assert "Also firing: " in words_in(more) and "Fix: Rotate the audit log" in words_in(more)
    assert "Resolved after" in words_in(resolved) and "Close out INC-2" in words_in(request)
    assert words_in(briefing).startswith("Resolved: ") and "4 alerts folded" in words_in(briefing)

    source.send(alert(summary="Latency is high", pod="a", began="2026-03-14T09:50:00Z"))
    team.work()
    assert words_in(team.posted[-1]) == "It is firing again."


def test_a_briefing_that_had_to_wait_still_opens_the_one_thread(team, slack):
    slack.refuse("chat.postMessage", "ratelimited", 429, retry_after=60)
    source = Source(team.admin, opens="always")
    for sent in (alert(), alert(ended=ENDED)):
        source.send(sent)
        team.work()
    waiting = team.admin.get("/api/v1/deliveries/")["results"][-1]
    assert not team.posted and waiting["error"] == "Slack answered ratelimited."
    assert waiting["due_at"] > (timezone.now() + timedelta(seconds=50)).isoformat()

    team.work(hurried=True)
    briefing, request = team.posted
    assert request["thread_ts"] == briefing["ts"]


def test_a_deleted_briefing_is_posted_again_and_a_final_refusal_is_shown(team, slack):
    source = Source(team.admin)
    source.send(alert(pod="a"))
    team.work()
    slack.messages.clear()
    source.send(alert(pod="b"))
    team.work()
    assert ["thread_ts" in each for each in team.posted] == [False]

    slack.channels[team.channel] |= {"is_member": False, "name": "renamed"}
    [destination] = team.admin.get("/api/v1/destinations/")["results"]
    team.admin.post(f"/api/v1/destinations/{destination['id']}/test/")
    team.work()
    test = team.admin.get("/api/v1/deliveries/")["results"][0]
    assert (test["status"], test["destination"]["name"]) == ("failed", "#renamed")
    assert "/invite @Precedent" in test["error"]


def test_a_reminder_opens_a_thread_that_closes_out_its_incident(team, slack, api):
    ended = (timezone.now() - timedelta(days=2)).isoformat()
    api.file("Mail bounces", status="resolved", ended_at=ended)
    remind_of_closeouts()
    team.work()
    team.open_form(team.posted[0])
    team.submit(fix="Mend the record")
    assert Incident.objects.count() == 1 and team.incident(1)["fix"] == "Mend the record"


def test_a_notice_of_any_size_fits_and_keeps_its_buttons():
    parts = [
        Section(f"Part {n}", "https://a.example", ["Step: " + "x " * 200] * n) for n in range(70)
    ]
    for more in (parts[::-1], [parts[0]] * 70):
        post = notice(Message(parts[0], more), actions(save_button())).model_dump()
        assert not list(faults_in_message(post)) and buttons_in(post)
        assert words_in(post).endswith("There is more on the page that the heading leads to.")
