"""Trains the judge of duplicates and contradictions."""
