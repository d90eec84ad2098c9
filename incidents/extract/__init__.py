"""Turns text into typed entries. No Django here, so none of it can hold the project's lock."""
