"""Normalising with offsets kept, segmenting, and the vocabulary."""
