"""Data only: the catalogue of public sets, and model-written corpora."""
