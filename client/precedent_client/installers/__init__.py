"""Setting an agent up: edits to its configuration files that can be shown, repeated and undone."""
