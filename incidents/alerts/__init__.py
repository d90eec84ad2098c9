"""Incoming alerts: folded, given their precedents and, by choice, an investigation."""
