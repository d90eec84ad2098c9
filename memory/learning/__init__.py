"""What search learns from use: cues, which are words that did or did not mean a record."""
