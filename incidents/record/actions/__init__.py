"""Every write to an incident. Each takes the actor and is one change."""

from incidents.record.actions.add import add_facts_from_text, add_messages
from incidents.record.actions.attempt import archive_attempt, record_attempt, verify_attempt
from incidents.record.actions.conversation import edit_entry
from incidents.record.actions.edit import (
    archive_incident,
    delete_incident,
    edit_incident,
    restore_incident,
)
from incidents.record.actions.entries import add_entries, add_follow_up
from incidents.record.actions.file import file_incident
from incidents.record.actions.follow_ups import adopt_action_items, edit_follow_up, edit_follow_ups
from incidents.record.actions.link import relate, unrelate
from incidents.record.actions.merge import merge_incidents, unmerge_incident
from incidents.record.actions.progress import close_incident, pause_incident, resume_incident

__all__ = [
    "add_entries",
    "add_facts_from_text",
    "add_follow_up",
    "add_messages",
    "adopt_action_items",
    "archive_attempt",
    "archive_incident",
    "close_incident",
    "delete_incident",
    "edit_entry",
    "edit_follow_up",
    "edit_follow_ups",
    "edit_incident",
    "file_incident",
    "merge_incidents",
    "pause_incident",
    "record_attempt",
    "relate",
    "restore_incident",
    "resume_incident",
    "unmerge_incident",
    "unrelate",
    "verify_attempt",
]
