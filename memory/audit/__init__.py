"""Keeps facts fresh: the monthly audit, and changes to many facts at once."""
