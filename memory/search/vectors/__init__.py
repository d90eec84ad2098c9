"""Embeddings in pgvector: computing them, changing their model, indexing and reading them."""
