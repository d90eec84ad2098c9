import email
import email.policy
from datetime import timedelta
from importlib import import_module
from uuid import uuid4

import pytest
from aiosmtpd.controller import Controller
from django.apps import apps
from django.core import serializers
from django.utils import timezone

from foundation.models import Job
from incidents.models import Delivery, Destination
from incidents.notifications.addresses import is_allowed
from incidents.notifications.channels import RETRY_WAITS
from incidents.notifications.occasions import remind_of_closeouts
from tests.callers import Caller
from tests.incidents.alerts.senders import CLOSEOUT, ENDED, Source, alert, work
from tests.live import free_port


def add(admin, address, channel="slack", status=201, **fields):
    new = {"name": "on-call", "channel": channel, "address": address, **fields}
    return admin.post("/api/v1/destinations/", new, status=status)


def send_test(admin, destination):
    admin.post(f"/api/v1/destinations/{destination['id']}/test/")
    work()
    return latest(admin)


def latest(admin):
    return admin.get("/api/v1/deliveries/")["results"][0]


def skip_the_wait():
    Job.objects.update(due_at=timezone.now())
    work()


class Mailbox:
    def __init__(self):
        self.messages, self.replies = [], []

    async def handle_DATA(self, server, session, envelope):
        if self.replies:
            return self.replies.pop(0)
        self.messages.append(
            email.message_from_bytes(envelope.content, policy=email.policy.default)
        )
        return "250 OK"


@pytest.fixture
def mailbox(settings):
    server = Controller(Mailbox(), hostname="127.0.0.1", port=free_port(), ready_timeout=30)
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    settings.EMAIL_USE_TLS = False
    server.start()
    yield server.handler
    server.stop()


def test_one_briefing_and_one_request_for_the_closeout(admin, chat, mailbox):
    admin.file("Checkout 503s", service="checkout", text=CLOSEOUT)
    add(admin, chat.url)
    add(admin, "team@example.com", "email", notices=["briefing"])
    source = Source(admin, opens="always")
    for sent in ([alert(pod="a")], [alert(pod="b")], [alert(pod=p, ended=ENDED) for p in "ab"]):
        source.send(*sent)
        work()

    briefing, request = chat.texts
    assert "Fix: call the tax provider outside the transaction." in briefing
    assert "Ruled out: Redis (latency normal)" in briefing
    assert "Close out INC-2" in request
    [mail] = mailbox.messages
    assert mail["Subject"].startswith("[Precedent] Firing: Checkout returns 503s")
    assert "Cause: a slow tax call held connections." in mail.get_content()


def test_stored_text_cannot_mention_link_or_add_a_header(admin, chat, mailbox):
    add(admin, chat.url)
    add(admin, "team@example.com", "email")
    Source(admin).send(alert(summary="<!channel> @here [a](b) & \r\nBcc: x@example.com"))
    work()
    assert "&lt;!channel&gt; @\u200bhere [a]\u200b(b) &amp; Bcc" in chat.texts[0]
    assert mailbox.messages[0]["Bcc"] is None


def test_a_busy_receiver_is_tried_again_when_it_asks(admin, chat):
    chat.replies = [(429, "rate_limited", {"Retry-After": "600"})]
    delivery = send_test(admin, add(admin, chat.url))
    assert delivery["error"] == "The receiver answered 429 rate_limited."
    assert Delivery.objects.get().due_at > timezone.now() + timedelta(minutes=9)
    assert Delivery.objects.get().due_at == Job.objects.get().due_at
    work()
    assert len(chat.texts) == 1
    skip_the_wait()
    assert (latest(admin)["status"], len(chat.texts)) == ("sent", 2)


def test_retries_end_and_an_admin_can_start_them_again(admin, chat):
    chat.replies = [(503, "<h1>a page</h1>", {})] * (len(RETRY_WAITS) + 1)
    delivery = send_test(admin, add(admin, chat.url))
    for tries, wait in enumerate(RETRY_WAITS, 1):
        assert (latest(admin)["status"], latest(admin)["attempts"]) == ("pending", tries)
        left = Job.objects.get().due_at - timezone.now()
        assert wait - 9 < left.total_seconds() <= wait
        skip_the_wait()
    assert (latest(admin)["status"], latest(admin)["error"]) == (
        "failed",
        "The receiver answered 503.",
    )
    assert not Job.objects.exists()
    admin.post(f"/api/v1/deliveries/{delivery['id']}/retry/")
    work()
    assert (latest(admin)["status"], latest(admin)["attempts"]) == ("sent", 1)


def test_a_receiver_that_is_down_is_no_backlog_of_the_servers(admin, chat):
    chat.replies = [(503, "", {"Retry-After": "999999"})]
    send_test(admin, add(admin, chat.url))
    status = admin.get("/api/v1/status/")
    assert (status["pending"], status["backlog"]) == (0, [])
    assert Job.objects.get().due_at <= timezone.now() + timedelta(hours=4)


def test_a_delivery_that_the_worker_dies_on_ends_as_failed(admin, chat):
    admin.post(f"/api/v1/destinations/{add(admin, chat.url)['id']}/test/")
    Job.objects.update(attempts=len(RETRY_WAITS) + 1)
    work()
    assert latest(admin)["status"] == "failed"
    assert (latest(admin)["error"], chat.texts) == ("The worker failed while sending it.", [])


def test_what_the_released_version_still_owed_goes_out_after_an_upgrade(admin, chat):
    destination, soon = add(admin, chat.url)["id"], timezone.now() + timedelta(minutes=5)

    def stored(**columns):
        return Delivery.objects.create(
            destination_id=destination, notice="test", subject_id=uuid4(), **columns
        )

    waiting = stored(attempts=3, due_at=soon, error="The receiver answered 503.")
    Job.objects.create(kind="deliver", subject=stored().pk, priority=15)
    stored(status="failed")
    migration = import_module("incidents.migrations.0002_deliveries_retry_as_jobs")
    migration.owe_pending_deliveries(apps, None)
    assert Job.objects.count() == 2
    work()
    assert (len(chat.texts), Job.objects.get().attempts) == (1, 3)
    skip_the_wait()
    waiting.refresh_from_db()
    assert (waiting.status, waiting.attempts, len(chat.texts)) == ("sent", 4, 2)


@pytest.mark.parametrize("status", [307, 404])
def test_a_refusal_or_a_redirect_is_final(admin, chat, status):
    chat.replies = [(status, "", {"Location": chat.url})]
    assert (send_test(admin, add(admin, chat.url))["status"], len(chat.texts)) == ("failed", 1)


@pytest.mark.parametrize(("reply", "status"), [("451 Later", "pending"), ("550 No", "failed")])
def test_mail_is_retried_only_when_the_refusal_is_temporary(admin, mailbox, reply, status):
    mailbox.replies = [reply]
    assert send_test(admin, add(admin, "team@example.com", "email"))["status"] == status


def test_a_private_address_is_refused_when_set_and_when_connecting(admin, chat, settings):
    by_number = add(admin, chat.url)
    settings.PRIVATE_DESTINATIONS = []
    assert "private address" in add(admin, chat.url, status=400)["detail"]
    by_name = add(admin, chat.url.replace("127.0.0.1", "localhost"))
    for destination in (by_number, by_name):
        delivery = send_test(admin, destination)
        assert delivery["status"] == "failed"
        assert "PRECEDENT_PRIVATE_DESTINATIONS" in delivery["error"]
    assert chat.texts == []


def test_which_addresses_are_private():
    """A pure function: nothing here is connected to."""
    private = "10.1.2.3 127.0.0.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fd00::1 fe80::1"
    wrapped = "::ffff:10.1.2.3 ::10.1.2.3 64:ff9b::a01:203 2002:a01:203:: fec0::1"
    assert [each for each in f"{private} {wrapped}".split() if is_allowed(each, [])] == []
    assert all(is_allowed(each, []) for each in ("93.184.216.34", "2606:2800::1"))
    assert is_allowed("::ffff:10.1.2.3", ["10.0.0.0/8"])
    assert not is_allowed("192.168.0.1", ["10.0.0.0/8"])


@pytest.mark.parametrize(
    ("channel", "address", "field"),
    [
        ("slack", "ftp://chat.example.com/x", "address"),
        ("slack", "https://me:pw@chat.example.com/x", "address"),
        ("slack", "https://chat.example.com:port/x", "address"),
        ("email", "a@example.com, b@example.com", "address"),
        ("email", "a@example.com", "channel"),
    ],
)
def test_a_destination_that_cannot_work_is_refused(admin, channel, address, field):
    assert add(admin, address, channel, status=400)["field"] == field


def test_only_an_admin_sets_a_destination_and_nobody_reads_its_url(
    admin, lead, outsider, chat, settings
):
    add(lead, chat.url, status=403)
    destination = add(admin, chat.url)
    outsider.post(f"/api/v1/destinations/{destination['id']}/test/", status=404)
    assert (
        "invented-path"
        not in f"{destination}{serializers.serialize('json', Destination.objects.all())}"
    )
    settings.SECRET_KEY = "another invented key"
    assert "secret key changed" in send_test(admin, destination)["error"]


def test_one_reminder_for_an_incident_that_was_never_closed_out(admin, chat):
    add(admin, chat.url, notices=["closeout"])
    for title, days, text in [
        ("Bare", 2, ""),
        ("Told", 2, "Fix: a"),
        ("New", 0, ""),
        ("Old", 30, ""),
    ]:
        ended = (timezone.now() - timedelta(days=days)).isoformat()
        admin.file(title, text=text, status="resolved", occurred_at=ended, ended_at=ended)
    for _ in range(2):
        remind_of_closeouts()
        work()
    [reminder] = chat.texts
    assert "Close out INC-1: Bare" in reminder


def test_a_request_that_was_answered_meanwhile_is_dropped(admin, chat):
    add(admin, chat.url, notices=["closeout"])
    chat.replies = [(500, "", {})]
    source = Source(admin, opens="always")
    source.send(alert())
    source.send(alert(ended=ENDED))
    work()
    admin.post("/api/v1/incidents/INC-1/entries/", {"fix": "rolled back"})
    skip_the_wait()
    assert (latest(admin)["status"], len(chat.texts)) == ("dropped", 1)


def test_the_audit_is_announced(admin, chat):
    add(admin, chat.url, notices=["audit"])
    admin.add("Temporary hotfix: retries are off.", expires_at="2020-01-01T00:00:00Z")
    audit = admin.post("/api/v1/audits/")
    work()
    [notice] = chat.texts
    assert f"{audit['id']}" in notice
    assert "archive: 1." in notice


@pytest.fixture
def items(admin):
    for name in ("Retries", "Caches", "Backups"):
        admin.add(f"{name} are off for now.", expires_at="2020-01-01T00:00:00Z")
    items = admin.post("/api/v1/audits/")["items"]
    work()
    return [f"/api/v1/audit-items/{item['id']}/" for item in items]


def assign(lead, item, member):
    lead.put(item + "assignee/", {"assignee": member and member.user.email})


def test_a_run_of_assignments_is_announced_once(admin, engineer, items, chat, mailbox):
    add(admin, chat.url, notices=["audit"])
    for item in items[:2]:
        assign(admin, item, engineer)
        work()
    skip_the_wait()
    [notice], [mail] = chat.texts, mailbox.messages
    assert f"Assigned to {engineer.user.email}: 2." in notice.replace("\u200b", "")
    assert mail["To"] == engineer.user.email
    assert "confirm, correct or archive: 2." in mail.get_content()

    assign(admin, items[2], engineer)
    skip_the_wait()
    assert (len(chat.texts), len(mailbox.messages)) == (2, 2)
    audit = admin.post("/api/v1/audits/")
    skip_the_wait()
    assert "com: 3." in chat.texts[2]
    assert audit["id"] in mailbox.messages[2].get_content()


def test_an_assignment_that_is_no_news_is_not_announced(admin, project, items, chat, mailbox):
    add(admin, chat.url, notices=["audit"])
    spared, removed = Caller.person(project, "engineer"), Caller.person(project, "engineer")
    assign(admin, items[0], spared)
    assign(admin, items[0], None)
    assign(admin, items[1], removed)
    project.memberships.filter(user=removed.user).delete()
    skip_the_wait()
    assign(admin, items[2], admin)
    skip_the_wait()
    assert (chat.texts, mailbox.messages) == ([], [])


def test_mail_to_an_assignee_is_retried_and_its_refusal_shown(admin, engineer, items, mailbox):
    mailbox.replies = ["451 Later", "550 No"]
    assign(admin, items[0], engineer)
    skip_the_wait()
    with pytest.raises(AssertionError, match="mail_assignee"):
        skip_the_wait()
    [failed] = admin.get("/api/v1/status/failed/")["results"]
    assert (failed["attempts"], failed["error"]) == (2, "The mail server answered 550.")


def test_an_assignee_sees_their_count_until_they_have_answered(admin, engineer, project, items):
    def home(member):
        return member.browser.get(f"/p/{project.slug}/").text

    for item in items[:2]:
        assign(admin, item, engineer)
    skip_the_wait()  # Without a mail server, nothing fails.
    assert "2 facts in the audit are assigned to you" in home(engineer)
    assert "for you" not in home(admin)
    engineer.post(items[0] + "answer/", {"action": "confirm"})
    assert "1 for you" in home(engineer)
    admin.post(f"/api/v1/audits/{admin.get('/api/v1/audits/')['results'][0]['id']}/close/")
    assert "assigned to you" not in home(engineer)
