"""Precedent beside mem0 on the same data. See docs/speed.md."""
