"""Whether two facts repeat or contradict each other. No Django here."""
