"""Builds the training files of the same-address matcher."""
