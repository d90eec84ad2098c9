"""Plain functions on text, without Django."""
