"""Hybrid search: passages, their keyword index and vectors, and ranking."""
