"""How text becomes terms and passages, and how evidence becomes scores. No Django here."""
