"""Each recipe as the API gives it, with what its sender would then send."""

import base64
import json
import re
from string import Template

import pytest
from django.test import Client

from incidents.alerts.generic.recipes import RECIPES
from tests.databases import everything_stored
from tests.incidents.alerts.senders import Source, alerts, states
from tests.live import ROOT

ALARM = "arn:aws:cloudwatch:eu-west-1:111122223333:alarm:mail-queue"
DESCRIPTION = "Mail is piling up (runbook: https://wiki.example.com/mail)."


def set_up(admin, recipe_id):
    [recipe] = (r for r in admin.get("/api/v1/alert-recipes/")["results"] if r["id"] == recipe_id)
    source = Source(admin, "generic")
    admin.put(source.api_path + "mapping/", recipe["mapping"])
    return source, recipe


def post_as_aws(source, body):
    basic = base64.b64encode(f"aws:{source.secret}".encode()).decode()
    headers = {"Authorization": f"Basic {basic}"}
    return Client().post(source.path, json.dumps(body), "text/plain", headers=headers)


def by_eventbridge(state, at):
    metric = {"metricStat": {"metric": {"dimensions": {"ServiceName": "mail"}}}}
    detail = {
        "alarmName": "mail-queue",
        "state": {"value": state, "reason": "Threshold Crossed", "timestamp": at},
        "configuration": {"description": DESCRIPTION, "metrics": [metric]},
    }
    return {"id": at, "region": "eu-west-1", "resources": [ALARM], "detail": detail}


def by_sns(state, at):
    alarm = {"AlarmName": "mail-queue", "AlarmArn": ALARM, "AlarmDescription": DESCRIPTION}
    alarm |= {"NewStateValue": state, "NewStateReason": "Threshold Crossed", "StateChangeTime": at}
    alarm |= {"Region": "EU (Ireland)"}
    alarm["Trigger"] = {"Dimensions": [{"value": "mail", "name": "ServiceName"}]}
    envelope = {"Type": "Notification", "TopicArn": "arn:aws:sns:eu-west-1:111122223333:alarms"}
    return envelope | {"Message": json.dumps(alarm), "UnsubscribeURL": "https://sns.example/leave"}


def test_datadog(admin):
    source, recipe = set_up(admin, "datadog")

    def notify(transition, host, minute):
        body = Template(recipe["paste"]).substitute(
            EVENT_TITLE=f"[P1] [{transition} on {{host:{host}}}] Mail is slow",
            TEXT_ONLY_MSG="The queue is 900 deep",
            ALERT_ID=7,
            ALERT_SCOPE=f"host:{host}",
            ALERT_TRANSITION=transition,
            ALERT_PRIORITY="P1",
            DATE=1773478800000 + 60_000 * minute,
            TAGS=f"env:production,host:{host},monitor,service:mail",
            LINK=f"https://app.datadoghq.com/event/event?id={minute}",
        )
        return source.send(json.loads(body))

    assert notify("Warn", "a", 0) and notify("Triggered", "b", 1)
    assert notify("Triggered", "a", 2) == notify("Renotify", "a", 30) == []
    notify("Recovered", "a", 40)
    [found] = alerts(admin)
    assert (found["names"], found["severity"]) == (["Mail is slow"], "P1")
    assert (found["service"], found["environment"]) == ("mail", "production")
    assert (found["status"], len(found["links"])) == ("firing", 1)
    notify("Recovered", "b", 41)
    assert states(admin) == [("resolved", 2)]


@pytest.mark.parametrize(
    ("recipe_id", "change"),
    [("cloudwatch-eventbridge", by_eventbridge), ("cloudwatch-sns", by_sns)],
)
def test_cloudwatch(admin, recipe_id, change):
    source, _ = set_up(admin, recipe_id)
    changed = [
        bool(
            post_as_aws(source, change(state, f"2026-03-14T09:0{n}:00.000+0000")).json()["changed"]
        )
        for n, state in enumerate(["OK", "INSUFFICIENT_DATA", "ALARM", "INSUFFICIENT_DATA", "OK"])
    ]
    assert changed == [False, False, True, False, True]
    [found] = alerts(admin)
    assert (found["title"], found["service"]) == ("mail-queue", "mail")
    assert (found["resolved_at"], [*found["place"]]) == ("2026-03-14T09:04:00Z", ["region"])
    assert [link["url"] for link in found["links"]] == ["https://wiki.example.com/mail"]
    assert not everything_stored("sns.example/leave")


def test_sns_is_challenged_and_its_confirmation_is_left_to_the_admin(admin):
    source, _ = set_up(admin, "cloudwatch-sns")
    token = "5f" * 40
    link = f"https://sns.eu-west-1.amazonaws.com/?Action=ConfirmSubscription&Token={token}"
    asking = {"Type": "SubscriptionConfirmation", "TopicArn": "alarms", "SubscribeURL": link}
    assert source.post(asking, {})["WWW-Authenticate"].startswith("Basic realm=")
    elsewhere = asking | {"SubscribeURL": "https://sns.eu-west-1.amazonaws.com.example/?x"}
    assert post_as_aws(source, elsewhere).json()["field"] == "SubscribeURL"

    assert post_as_aws(source, asking).status_code == 202
    state = admin.get(source.api_path + "mapping/")
    assert (state["confirmation_url"], state["held"], state["sample"]) == (link, 0, None)
    page = f"/p/{admin.project.slug}/settings/alerts/{source.path.rpartition('/')[2]}/mapping/"
    assert token in admin.browser.get(page).text and not everything_stored(token)
    post_as_aws(source, by_sns("OK", "2026-03-14T09:00:00.000+0000"))
    assert admin.get(source.api_path + "mapping/")["confirmation_url"] is None


@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_a_recipe_is_in_the_docs_on_the_page_and_guessed_from_its_example(admin, recipe):
    docs = (ROOT / "docs/alerts.md").read_text()
    blocks = [json.loads(block) for block in re.findall("```json(.*?)```", docs, re.DOTALL)]
    assert f"**{recipe.name}.**" in docs and (
        not recipe.paste or json.loads(recipe.paste) in blocks
    )
    source = Source(admin, "generic")
    page = f"/p/{admin.project.slug}/settings/alerts/{source.path.rpartition('/')[2]}/mapping/"
    shown = admin.browser.get(page, {"recipe": recipe.id}).context["preview"]
    assert ([each.service for each in shown.alerts], shown.absent) == (["checkout"], [])
    state = admin.put(source.api_path + "sample/", {"sample": recipe.example})
    assert state["suggested"] == recipe.mapping.model_dump()
