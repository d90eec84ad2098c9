"""The source for any sender of JSON, whose fields an admin maps from a sample."""
