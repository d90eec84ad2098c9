import memory  # noqa: F401  (switches telemetry off, before a script imports the libraries)
