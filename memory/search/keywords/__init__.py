"""The keyword index: stored in PostgreSQL as passage terms, inverted in each process's memory."""
