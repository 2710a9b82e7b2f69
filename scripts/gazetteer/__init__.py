"""Compiles the gazetteer, checks it, and lends its sources to the data generators."""
