"""Erasing a text and purging a fact. Both look into every app, so they sit above them all."""
