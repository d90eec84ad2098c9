"""Breaks a running server under traffic, and checks that nothing was lost."""
