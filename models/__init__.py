"""Data only: a folder for each shipped model."""
