"""Deleting a project. It reaches into every app, so it sits above them all."""
