"""Brings records that format 1 stored, in a database or an export, up to today's rules."""
