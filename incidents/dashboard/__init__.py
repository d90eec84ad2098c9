"""How healthy a project's memory is."""
