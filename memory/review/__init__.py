"""Suspected duplicates and contradictions, and what a person decides about them."""
