"""Outgoing messages: briefings, closeout reminders and audits, to chat or by e-mail."""
