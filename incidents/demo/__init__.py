"""A project of invented incidents, to try Precedent on."""
