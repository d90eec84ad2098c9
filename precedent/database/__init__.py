"""A database backend: Django's for PostgreSQL, with a pool that gets over a restart at once."""
