"""Ready mappings for senders that have no source of their own."""

import json

from incidents.alerts.generic.schemas import AlertRecipe, FieldMapping

_DATADOG_PAYLOAD = {
    "title": "$EVENT_TITLE",
    "text": "$TEXT_ONLY_MSG",
    "monitor": "$ALERT_ID",
    "scope": "$ALERT_SCOPE",
    "transition": "$ALERT_TRANSITION",
    "priority": "$ALERT_PRIORITY",
    "date": "$DATE",
    "tags": "$TAGS",
    "link": "$LINK",
}
_ALARM = "arn:aws:cloudwatch:eu-west-1:111122223333:alarm:checkout-cpu-high"
_DESCRIPTION = "Checkout is short of CPU. Runbook: https://wiki.example.com/checkout/cpu"
_REASON = "Threshold Crossed: 1 datapoint [97.0] was greater than the threshold (85.0)."
_CHANGED_AT = "2026-03-14T09:00:00.000+0000"

_DATADOG = AlertRecipe(
    id="datadog",
    name="Datadog",
    steps=[
        "In Datadog's Webhooks integration, add a webhook called precedent with this source's URL.",
        'Set its custom headers to {"Authorization": "Bearer <secret>"}.',
        "Add @webhook-precedent to each monitor's message, outside any conditional block.",
        "Give the webhook this payload:",
    ],
    paste=json.dumps(_DATADOG_PAYLOAD, indent=2),
    mapping=FieldMapping(
        title="title",
        text="text",
        service="tags.service",
        environment="tags.env",
        severity="priority",
        tags="tags",
        identity="monitor",
        more_identity="scope",
        start="date",
        state="transition",
        resolved_values=["Recovered"],
        link="link",
    ),
    example={
        "title": "[P2] [Triggered on {host:web-3}] Checkout is slow",
        "text": "The 95th percentile has been over 2 s for ten minutes.",
        "monitor": "48151623",
        "scope": "host:web-3",
        "transition": "Triggered",
        "priority": "P2",
        "date": "1773478800000",
        "tags": "env:production,host:web-3,monitor,service:checkout",
        "link": "https://app.datadoghq.com/event/event?id=42",
    },
)

_EVENTBRIDGE = AlertRecipe(
    id="cloudwatch-eventbridge",
    name="CloudWatch by EventBridge",
    steps=[
        "In EventBridge, add a connection with Basic authorization: any user name, and the secret "
        "as the password.",
        "Add an API destination that uses it to POST to this source's URL.",
        "Add a rule with that destination as its target, for these events:",
    ],
    paste=json.dumps(
        {"source": ["aws.cloudwatch"], "detail-type": ["CloudWatch Alarm State Change"]}, indent=2
    ),
    mapping=FieldMapping(
        title="detail.alarmName",
        text="detail.configuration.description",
        more_text="detail.state.reason",
        service="detail.configuration.metrics.0.metricStat.metric.dimensions.ServiceName",
        region="region",
        tags="detail.configuration.metrics.0.metricStat.metric.dimensions",
        identity="resources.0",
        start="detail.state.timestamp",
        state="detail.state.value",
        resolved_values=["OK"],
        ignored_values=["INSUFFICIENT_DATA"],
    ),
    example={
        "source": "aws.cloudwatch",
        "detail-type": "CloudWatch Alarm State Change",
        "region": "eu-west-1",
        "resources": [_ALARM],
        "detail": {
            "alarmName": "checkout-cpu-high",
            "state": {"value": "ALARM", "reason": _REASON, "timestamp": _CHANGED_AT},
            "configuration": {
                "description": _DESCRIPTION,
                "metrics": [
                    {"metricStat": {"metric": {"dimensions": {"ServiceName": "checkout"}}}}
                ],
            },
        },
    },
)

_SNS = AlertRecipe(
    id="cloudwatch-sns",
    name="CloudWatch by SNS",
    steps=[
        "Have each alarm notify an SNS topic, both when it is in alarm and when it is OK.",
        "Subscribe this source's URL to the topic over HTTPS, without raw message delivery. Put "
        "the secret in the URL: https://sns:<secret>@<host>/hooks/<id>.",
        "Reload this page, and open the confirmation link that SNS has sent.",
    ],
    paste="",
    mapping=FieldMapping(
        title="Message.AlarmName",
        text="Message.AlarmDescription",
        more_text="Message.NewStateReason",
        service="Message.Trigger.Dimensions.ServiceName",
        region="Message.Region",
        tags="Message.Trigger.Dimensions",
        identity="Message.AlarmArn",
        start="Message.StateChangeTime",
        state="Message.NewStateValue",
        resolved_values=["OK"],
        ignored_values=["INSUFFICIENT_DATA"],
    ),
    example={
        "Type": "Notification",
        "TopicArn": "arn:aws:sns:eu-west-1:111122223333:alarms",
        "Message": json.dumps(
            {
                "AlarmName": "checkout-cpu-high",
                "AlarmDescription": _DESCRIPTION,
                "AlarmArn": _ALARM,
                "NewStateValue": "ALARM",
                "NewStateReason": _REASON,
                "StateChangeTime": _CHANGED_AT,
                "Region": "EU (Ireland)",
                "Trigger": {"Dimensions": [{"name": "ServiceName", "value": "checkout"}]},
            }
        ),
    },
)

RECIPES = {recipe.id: recipe for recipe in (_DATADOG, _EVENTBRIDGE, _SNS)}
