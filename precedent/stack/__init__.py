"""The local stack: PostgreSQL, Valkey and Precedent's own processes, run from one data folder."""
