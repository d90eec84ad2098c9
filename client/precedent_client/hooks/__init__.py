"""`precedent hook AGENT`: what an agent runs at the start, after a command and before it stops."""
