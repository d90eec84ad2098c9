"""Recurring problems: incidents with one cause, and what they share."""
