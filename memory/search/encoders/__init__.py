"""Text to unit vectors. No Django here, and no torch unless a model cannot be exported."""

from memory.search.encoders.base import Encoder, ModelUnavailable, Vectors
from memory.search.encoders.cache import load_encoder

__all__ = ["Encoder", "ModelUnavailable", "Vectors", "load_encoder"]
