"""Corpus readers, the training loop, metrics and export. Needs the train extra."""
