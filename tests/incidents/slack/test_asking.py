from datetime import timedelta

import pytest
from django.utils import timezone

from foundation.encryption import unseal
from foundation.models import Job
from incidents.extract.slack_markup import Reader, is_own
from incidents.models import Incident, SlackApp, SlackTask
from memory.models import Access, Feedback
from tests.databases import everything_stored
from tests.incidents.runbooks.samples import write
from tests.incidents.slack.workspace import buttons_in, values_in, words_in

QUESTION = "checkout answers 503, QueuePool limit reached"
FIX = "Move the report job to the replica (PR #12)."


def test_a_command_is_answered_privately_with_the_fix_and_how_it_is_known(team, slack, pool):
    told = team.ask(QUESTION)
    assert told.startswith("Yes, and there is a fix that worked")
    assert f"Fix (stated): {FIX}" in told and "Dead end: Redis (load normal)" in told
    assert "Cause (stated): A report job held every database connection." in told
    answer = slack.private[team.ana][-1]
    assert "/p/shop/incidents/1/" in str(answer) and not team.posted
    buttons = [each["text"]["text"] for each in buttons_in(answer)]
    assert buttons == ["Helpful", "Wrong", "Worked again"]
    search = Access.objects.get(operation="recall")
    assert (search.channel, search.actor_name) == ("slack", team.members[team.ana].user.email)

    assert team.ask("the office printer jams on thick paper").startswith("No precedent")
    assert "Save as closeout" in team.ask("")


def test_an_inferred_fix_is_marked_and_a_dead_end_is_no_fix(team, api):
    entries = [{"kind": "fix", "text": "Raised the queue's limit", "basis": "inferred"}]
    api.file("Invoices are stuck in the queue", entries=entries)
    api.file("Thumbnails render blank", ruled_out="Clearing the CDN cache")
    told = team.ask("Invoices are stuck in the queue")
    assert told.startswith("Possibly") and "Fix (inferred by a model): Raised" in told
    told = team.ask("Thumbnails render blank")
    assert "No fix is on record.\nDead end: Clearing the CDN cache" in told
    assert "Worked again" not in str(team.slack.private[team.ana][-1])


def test_a_mention_and_the_shortcut_are_answered_in_the_thread_once(team, slack, pool):
    asked = slack.mention(team.ana, team.channel, QUESTION)
    slack.repeat()
    team.work()
    slack.repeat()
    blocks = [{"type": "section", "text": {"type": "mrkdwn", "text": f":fire: *{QUESTION}*"}}]
    paged = slack.say(team.channel, None, "New alert", bot_id="B1", blocks=blocks)
    slack.shortcut(team.ana, team.channel, paged, "ask")
    slack.mention(team.ana, team.channel, "", paged)
    team.work()
    assert [each["thread_ts"] for each in team.posted] == [asked["ts"], paged["ts"], paged["ts"]]
    assert all(FIX in words_in(each) for each in team.posted)

    slack.shortcut(team.ana, team.channel, team.posted[0], "ask")
    team.work()
    assert Access.objects.filter(operation="recall").latest("at").query == QUESTION
    slack.mention(team.ana, team.channel, "has this happened before?", paged)
    team.work()
    assert "this is about the thread" in words_in(team.posted[-1])
    assert FIX in words_in(team.posted[-1])


def test_a_button_counts_once_however_often_it_is_pressed(team, slack, pool):
    team.ask(QUESTION)
    answer = slack.private[team.ana][-1]
    cy = team.linked("Cy Okafor", "viewer")
    team.ask(QUESTION, cy)
    theirs = slack.private[cy][-1]
    slack.press(cy, team.channel, theirs, "Worked again")
    assert "needs the engineer role" in team.told(cy)
    team.members[cy].user.memberships.update(role="engineer")
    slack.press(cy, team.channel, theirs, "Worked again")
    assert "It has now worked 2 times" in team.told(cy)
    slack.press(team.ana, team.channel, answer, "Worked again")
    assert "counted here already" in team.told()
    assert "Fix (stated, worked 2 times)" in team.ask(QUESTION)

    for text in ("Helpful", "Helpful", "Wrong"):
        slack.press(team.ana, team.channel, answer, text)
    slack.refuse("response_url", "ratelimited", 429, retry_after=5)
    team.work()
    team.work(hurried=True)
    given = Feedback.objects.order_by("verdict")
    assert [(each.verdict, each.memory.text) for each in given] == [
        ("helpful", FIX),
        ("wrong", FIX),
    ]
    assert given[0].recall_id == Access.objects.filter(operation="recall").earliest("at").pk


def test_worked_again_and_the_closeout_of_one_thread_make_one_incident(team, slack, pool):
    asked = slack.mention(team.ana, team.channel, QUESTION)
    team.work()
    slack.press(team.ana, team.channel, team.posted[0], "Worked again")
    slack.mention(team.ana, team.channel, "save", asked)
    team.work()
    slack.press(team.ana, team.channel, team.posted[-1], "Save as closeout")
    team.work()
    assert values_in(slack.views[team.ana])["symptom"] == QUESTION
    team.submit(root_cause="The job was moved back by mistake")
    assert Incident.objects.count() == 2 and team.incident(2)["summary"]["fix"]["text"] == FIX


def test_stored_text_is_shown_literally_and_within_the_limits(team, slack, api):
    command = "<!channel> @here run `rm *_tmp_*` on deploy@db_1 & <https://evil.example|our wiki>"
    for n in range(4):
        dead_ends = [f"{n} {m} " + '"quoted" ' * 300 for m in range(40)]
        title = f"<!everyone> Disk fills up on the build host {'very ' * 150}"
        api.file(title, fix=command, root_cause="ログ " * 3000, ruled_out=dead_ends)
    slack.mention(team.ana, team.channel, "Disk fills up on the build host")
    team.work()
    [answer] = team.posted
    assert command.replace("`", "") in words_in(answer) and "And 37 more" in words_in(answer)
    blocks = [block["elements"][0] for block in answer["blocks"] if block["type"] == "rich_text"]
    links = [each for block in blocks for each in block["elements"] if each["type"] == "link"]
    assert all("text" not in each or "/p/shop/" in each["url"] for each in links)


def test_a_waiting_question_holds_no_secret_and_nothing_stays_of_it(team, slack):
    secret = "ghp_" + "Zq8Lm2Xv7Rt4Kp9Wn3Bd6Hs1Jc5Fy0Ga2Ue7"
    calls = len(slack.calls)
    slack.command(team.ana, team.channel, f"push fails with {secret} \0")
    assert len(slack.calls) == calls
    [waiting] = SlackTask.objects.exclude(sealed_work="")
    assert "push fails with [REDACTED]" in unseal(waiting.sealed_work)
    assert not everything_stored("/respond/")
    assert "Secrets were removed" in team.told() and not everything_stored(secret)
    assert not SlackTask.objects.exclude(sealed_work="").exists()


def test_a_429_is_waited_out_and_the_search_is_not_repeated(team, slack, pool):
    slack.refuse("chat.postMessage", "ratelimited", 429, retry_after=45)
    slack.mention(team.ana, team.channel, QUESTION)
    team.work()
    assert not team.posted and Job.objects.get().due_at > timezone.now() + timedelta(seconds=35)
    team.work(hurried=True)
    assert len(team.posted) == Access.objects.filter(operation="recall").count() == 1


def test_an_answer_that_cannot_go_one_way_goes_another(team, slack, pool):
    slack.channels[team.channel]["is_member"] = False
    slack.shortcut(team.ana, team.channel, team.thread(QUESTION), "ask")
    assert FIX in team.told()

    slack.channels[team.channel]["is_member"] = True
    elsewhere = slack.last[1]["response_url"].replace("127.0.0.1", "localhost")
    slack.command(team.ana, team.channel, "help", response_url=elsewhere)
    assert "Save as closeout" in team.told() and slack.calls[-1] == "chat.postEphemeral"


APP = SlackApp(bot_id="BOT", bot_user_id="UBOT")
RICH = [
    {"type": "text", "text": "see "},
    {"type": "link", "url": "https://a.example", "text": "it"},
]


@pytest.mark.parametrize(
    ("message", "kept", "searched"),
    [
        ({"text": "<@UBOT> ask <@U1> in <#C1|ops>"}, "ask @Bo in #ops", "ask  in #ops"),
        ({"text": "<!here> <!subteam^S1|@dba> help"}, "@here @dba help", "help"),
        (
            {"text": "<http://db.internal|db.internal> <mailto:a@b.co|a@b.co>"},
            "db.internal a@b.co",
            0,
        ),
        (
            {"text": "<https://a.example/x|log> &amp;lt;"},
            "log (https://a.example/x) &lt;",
            "log &lt;",
        ),
        (
            {"text": "*Fix:* `rm *a* :b:` 2*3*4 at 10:30:00"},
            "Fix: `rm *a* :b:` 2*3*4 at 10:30:00",
            0,
        ),
        ({"text": "delete *.tmp and *.log, ~not~ tags"}, "delete *.tmp and *.log, ~not~ tags", 0),
        ({"text": ":+1:"}, ":+1:", ""),
        ({"text": "x", "attachments": [{"from_url": "https://a.example", "text": "Ad"}]}, "x", 0),
        ({"attachments": [{"is_share": True, "author_id": "UBOT", "text": "Fix: old"}]}, "", 0),
        ({"attachments": [{"fallback": "Disk full"}]}, "Disk full", 0),
        ({"files": [{"title": "log", "preview": "OOM"}]}, "(attached: log)\nOOM", 0),
        (
            {"blocks": [{"elements": [{"type": "rich_text_section", "elements": RICH}]}]},
            "see it (https://a.example)",
            "see it",
        ),
    ],
)
def test_markup_becomes_plain_words(message, kept, searched):
    assert Reader(APP, lambda user: "Bo").message(message) == kept
    assert Reader(APP).message(message) == (kept if searched == 0 else searched)


def test_a_briefing_from_an_incoming_webhook_is_our_own_too(settings):
    text = f"*<{settings.PUBLIC_URL}/p/shop/alerts/1/|Firing: Disk full>*\nFix: an old one"
    assert is_own(APP, {"bot_id": "HOOK", "text": text})
    assert not is_own(APP, {"user": "U1", "text": text})


def test_a_runbook_and_open_follow_ups_are_in_the_answer(team, slack, api, pool):
    write(api)
    told = team.ask("FATAL: remaining connection slots are reserved")
    assert "RB-1 Ledger database › LedgerTooManyConnections › Mitigation" in told
    parts = [block["elements"][0] for block in slack.private[team.ana][-1]["blocks"]]
    [code] = [part["elements"][0] for part in parts if part["type"] == "rich_text_preformatted"]
    assert code["text"].endswith("-c 'PAUSE ledger' && rm -f /tmp/*.lock /run/*.pid")
    assert team.ask("replication slot keeps old WAL segments, disk filling").startswith(
        "No precedent, but there is a runbook"
    )

    api.post("/api/v1/incidents/INC-1/follow-ups/", {"text": "Cap the report job"})
    assert "still open from before\nCap the report job (INC-1, no owner)" in team.ask(QUESTION)
