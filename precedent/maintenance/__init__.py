"""Keeping the data: backups, and upgrades from one release to the next."""
