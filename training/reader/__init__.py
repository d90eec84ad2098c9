"""Fits and measures the model that gives sentences their roles. See docs/reader.md."""
