"""The server under load. See docs/operations.md."""
