from incidents.models.alerts import (
    Alert,
    AlertSource,
    Firing,
    HeldDelivery,
    Opens,
    Sender,
    Truncation,
)
from incidents.models.attempts import Attempt
from incidents.models.entries import Fix, RootCause, RuledOutItem, Symptom, WarningSign
from incidents.models.follow_ups import FollowUp
from incidents.models.imports import Import, ImportFile, ImportItem
from incidents.models.incident import Incident, Status
from incidents.models.notifications import Channel, Delivery, Destination, Notice
from incidents.models.readings import Reading
from incidents.models.recurrences import CauseVerdict, PatternChoice, PatternName, Placement
from incidents.models.runbooks import Runbook
from incidents.models.slack import SlackAccount, SlackApp, SlackChannel, SlackTask, SlackThread

__all__ = [
    "Alert",
    "AlertSource",
    "Attempt",
    "CauseVerdict",
    "Channel",
    "Delivery",
    "Destination",
    "Firing",
    "Fix",
    "FollowUp",
    "HeldDelivery",
    "Import",
    "ImportFile",
    "ImportItem",
    "Incident",
    "Notice",
    "Opens",
    "PatternChoice",
    "PatternName",
    "Placement",
    "Reading",
    "RootCause",
    "RuledOutItem",
    "Runbook",
    "Sender",
    "SlackAccount",
    "SlackApp",
    "SlackChannel",
    "SlackTask",
    "SlackThread",
    "Status",
    "Symptom",
    "Truncation",
    "WarningSign",
]
